"""Instruments' text exports, and tables with one spectrum a column."""

import numpy as np
import pytest

from .reading import assert_spectra, codes, columns, read, refusal

X = 400.5 + 2 * np.arange(70)
Y = (2 + np.sin(np.arange(70))).round(4)
Z = Y[::-1] + 1


def lines(pattern):
    rows = enumerate(zip(X, Y, Z, strict=True))
    return "".join(pattern.format(i=i, x=x, y=y, z=z) + "\n" for i, (x, y, z) in rows)


def across(start, values):
    return "\t".join([start, *map(str, values)]) + "\n"


TABS, COMMAS = lines("{x}\t{y}"), lines("{x},{y}")
HORIBA = "#Acq. time (s)=\t1\n#Detector (°C)=\t-60\n"
JASCO = f"TITLE\t\nORIGIN\tJASCO\nXUNITS\t1/CM\nNPOINTS\t70\nXYDATA\n{TABS}\n[測定]\nGain\t2\n"
OCEAN = "Data from a.txt\nTime (sec): 1,0E-1\nNumber of Pixels in Spectrum: 70\n"
OCEAN += ">>>>>Begin Spectral Data<<<<<\n"
RRUFF = '##NAMES=Quartz\n##LOCALITY=Spruce, "WA\n' + lines("{x}, {y}") + "##END=\n"

ONE = {
    "text commas": COMMAS,
    "text tabs": TABS,
    "text padded spaces": lines("  {x}   {y} "),
    "text padded tabs": lines("\t{x}\t\t{y}"),
    "text decimal commas": lines("{x};{y}").replace(".", ","),
    "text spaces and decimal commas": lines("{x} {y}").replace(".", ","),
    "text header": "Raman shift (cm-1),Intensity (a.u.)\n" + COMMAS,
    "text header and units": "Wavenumber,Absorbance\ncm-1,AU\n" + COMMAS,
    "text header torn by spaces": "Raman shift  Intensity\n" + lines("{x}  {y}"),
    "text title": "Created as New Dataset,Sample 1\ncm-1,%T\n" + COMMAS,
    "text comment": "# x y\n" + lines("{x} {y}"),
    "text values first": "Intensity,Wavelength\n" + lines("{y},{x}"),
    "text other axis": "Energy (eV),Counts\n" + COMMAS,
    "rruff": RRUFF,
    "horiba_txt": (HORIBA + TABS).encode("cp1252"),
    "jasco_txt": JASCO.encode("shift_jis"),
    "ocean_txt": OCEAN + TABS.replace(".", ","),
    "renishaw_txt": "#Wave\t\t#Intensity\n" + TABS,
    "wasatch_csv": "ENLIGHTEN Version,4\nPixel Count,9\n\n"
    "Pixel,Wavelength,Wavenumber,Processed,Raw,Dark\n" + lines("{i},8{i:02},{x},{y},{z},"),
    "bwtek_txt": "File Version;BWSpec4\nPixel;Raman Shift;Raw data #1;Dark Subtracted #1;%TR #1;\n"
    "0;  ;1,5;1,5;0;\n" + lines("1{i:02};{x};{z};{y};0;").replace(".", ","),
}
TWO = {
    "named columns": "wavelength,a,b\n" + lines("{x},{y},{z}"),
    "blank corner": ",a,b\n" + lines("{x},{y},{z}"),
    "bare columns": lines("{x},{y},{z}"),
    "an axis each": "Wavelength (nm),Abs,Wavelength (nm),Abs,\n" + lines("{x},{y},{x},{z},"),
    "horiba series": HORIBA + across("", X) + across("0", Y) + across("1.5", Z),
    "horiba map": across("\t", X) + across("0\t0", Y) + across("0\t1", Z),
    "ocean series": OCEAN + across("\t", X) + across("10:00\t1", Y) + across("10:01\t2", Z),
    "renishaw map": "#X\t\t#Y\t\t#Wave\t\t#Intensity\n"
    + lines("0\t0\t{x}\t{y}")
    + lines("0\t1\t{x}\t{z}"),
    "bare map": lines("0\t0\t{x}\t{y}") + lines("0\t1\t{x}\t{z}"),
    "wasatch session": "ENLIGHTEN Version,2\nPixel,Wavenumber,Processed,,Processed,\n"
    + lines("{i},{x},{y},,{z},"),
}


@pytest.mark.parametrize("kind", ONE)
def test_one_spectrum(kind):
    table = read(ONE[kind], "scan.txt")
    assert_spectra(table, X, Y)
    assert (table.format, table.names) == (kind.split()[0], ["scan"])


@pytest.mark.parametrize("kind", TWO)
def test_several_spectra(kind):
    assert_spectra(read(TWO[kind]), X, [Y, Z])


def test_headings_are_ids():
    assert read("nm,007,008\n" + lines("{x},{y},{z}")).names == ["007", "008"]


@pytest.mark.parametrize(("corner", "layout"), [("nm", "auto"), ("id", "columns")])
def test_labelled_rows_are_the_samples_properties(corner, layout):
    text = f"{corner};a;b\nfat;1.5;2.5\nkind;oil;wax\n" + lines("{x};{y};{z}") + "water;60;70\n"
    table = read(text.replace(".", ","), layout=layout)
    assert_spectra(table, X, [Y, Z])
    assert table.names == ["a", "b"]
    assert columns(table) == {"fat": [1.5, 2.5], "kind": ["oil", "wax"], "water": [60, 70]}


def test_a_long_even_column_is_an_axis_unless_layout_says_otherwise():
    table = read("x,y\n" + COMMAS)
    assert_spectra(table, X, Y)
    assert codes(table) == ["layout_guessed"]
    assert list(read("x,y\n" + COMMAS, layout="rows").columns) == ["x", "y"]


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n" + lines("{i},{y}"),
        "year,price\n" + lines("19{i:02},{y}"),
        "id,intensity\n" + COMMAS,
        ",a,b\n" + lines("{i},{y},{z}"),
        "time,a,b\n" + lines("{x},{y},{z}"),
        "wavelength,a,b\n" + lines("{y},{x},{z}"),
    ],
    ids=lambda text: text.split()[0],
)
def test_ordinary_tables_stay_tables(text):
    table = read(text)
    assert (table.n_rows, table.spectra) == (70, ())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (JASCO[:500].rpartition("\n")[0], "of the 70 points"),
        ((OCEAN + TABS)[:500].rpartition("\n")[0], "of the 70 points"),
        (RRUFF[:-10], "middle of a line"),
        (COMMAS + "540.5,", "line 71, column 2 is empty"),
        (COMMAS * 2 + "\0" * 100, "zero bytes"),
        (COMMAS.replace("420.5,", "oops\n420.5,"), "line 11 holds 'oops'"),
        (TWO["renishaw map"].rpartition("0\t1\t")[0], "do not share one axis"),
        (lines("{i},{y},{z}"), "`layout`"),
    ],
    ids=lambda text: text[:20],
)
def test_a_cut_or_doubtful_export_is_refused(text, cause):
    assert cause in refusal(text)
