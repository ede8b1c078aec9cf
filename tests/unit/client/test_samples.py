"""Whatever holds the samples, the model is the one that their CSV file gives."""

import io
import random
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest

from app import InputError, VicinalError
from app.client.frames import FrameContents
from tests.support.frames import AXIS, cars_frame, spectra_frame


def as_polars(frame):
    def cells(column):
        return [None if pd.isna(cell) else cell for cell in column.tolist()]

    return pl.DataFrame({str(name): cells(column) for name, column in frame.items()})


def outcome(lab, samples, **options):
    report = lab.fit(samples, **options).to_dict()
    kept = {name: report[name] for name in ("validation", "columns", "spectrum", "classes")}
    return kept, lab.validation("default").to_dict()["predictions"]


@pytest.mark.parametrize(
    "form",
    [lambda frame: frame, as_polars, pd.DataFrame.convert_dtypes],
    ids=["pandas", "polars", "nullable"],
)
@pytest.mark.parametrize(
    ("frame", "target"),
    [
        (spectra_frame(), "fat"),
        (spectra_frame().rename(columns={one: f"{one} nm" for one in AXIS}), "grade"),
        (spectra_frame().rename(columns={one: f"band{one}" for one in AXIS}), "fat"),
        (cars_frame(), "price"),
    ],
    ids=["numbers", "units", "prefix", "table"],
)
def test_a_frame_is_read_as_its_csv_file(lab, tmp_path, form, frame, target):
    frame.to_csv(tmp_path / "same.csv", index=False)
    found, wanted = (
        outcome(lab, one, target=target) for one in (form(frame), tmp_path / "same.csv")
    )
    for one in (*found[0]["columns"], *wanted[0]["columns"]):
        one["levels"] = [level.lower() for level in one["levels"]]
    assert found == wanted


def test_arrays_lists_and_dictionaries_give_the_same_answers(lab, tmp_path):
    frame, new = spectra_frame(), spectra_frame(4, seed=1)
    lab.fit(frame[AXIS].to_numpy(), y=frame["fat"], axis=AXIS)
    values = new[AXIS].to_numpy()
    np.save(tmp_path / "new.npy", values)
    (tmp_path / "new.json").write_text(str(values.tolist()))
    forms = [
        values,
        np.asfortranarray(values),
        values.tolist(),
        list(values),
        [values[:1], values[1:]],
        [new[:2], new[2:]],
        [row for _, row in new.iterrows()],
        [{"spectrum": row} for row in values],
        pd.DataFrame({"spectrum": list(values)}),
        pl.DataFrame({"spectrum": values}),
        str(tmp_path / "*.npy"),
        tmp_path / "new.json",
        tmp_path.glob("*.npy"),
        io.StringIO(new.to_csv(index=False)),
    ]
    wanted = lab.predict(new).to_frame()["value"].tolist()
    for samples in forms:
        assert lab.predict(samples).to_frame()["value"].tolist() == wanted, samples
    for one in (values[0], new.iloc[0], new.loc[0, AXIS], {"spectrum": values[0]}):
        assert [answer.value for answer in lab.predict(one).predictions] == wanted[:1], one


@pytest.mark.parametrize("pattern", ["a.*", "a.hdr", "a.img", ""])
def test_an_envi_pair_is_read_once_however_it_is_named(lab, tmp_path, pattern):
    (tmp_path / "a.img").write_bytes(np.arange(6, dtype="<f4").tobytes())
    fields = "samples = 2\nlines = 1\nbands = 3\ndata type = 4\ninterleave = bip\nbyte order = 0\n"
    (tmp_path / "a.hdr").write_text(f"ENVI\n{fields}")
    assert lab.inspect(tmp_path / pattern).n_samples == 2


def test_a_row_of_a_table_is_one_sample(lab):
    lab.fit(cars := cars_frame(), target="price")
    wanted = lab.predict(cars[:2]).predictions[1].value
    assert lab.predict(cars.iloc[1]).predictions[0].value == wanted


def test_a_frame_of_targets_and_a_frame_of_references(lab):
    frame = spectra_frame()
    wanted = lab.fit(frame, target=["fat", "water"]).targets["water"].validation
    by_row = lab.fit(frame[AXIS].to_numpy(), y=frame[["fat", "water"]])
    shuffled = frame[["id", "fat", "water"]].sample(frac=1, random_state=0)
    by_id = lab.fit(frame[["id", *AXIS]], references=shuffled, target=["fat", "water"])
    assert by_row.targets["water"].validation == by_id.targets["water"].validation == wanted


def test_an_index_gives_ids_unless_it_numbers_the_rows(lab):
    def ids(frame, **options):
        return lab.inspect(frame, **options).to_frame().iloc[:, 0].tolist()

    frame = spectra_frame(3)
    assert ids(frame.set_index("id")) == ids(frame) == list(frame["id"])
    assert ids(frame.set_index("grade"), id="grade") == list(frame["grade"])
    assert ids(frame.drop(columns="id")[1:]) == ["0", "1"]


def test_numbered_categories_and_long_numbers_keep_their_meaning(lab):
    frame = pd.DataFrame(
        {"line1": pd.Categorical([1, 2, 3]), "serial9": [2**60 + n for n in range(3)]}
    )
    read = lab.inspect(frame)
    assert read.columns["line1"].kind == "nominal"
    assert [one["serial9"] for one in read.samples] == list(frame["serial9"])


@pytest.mark.parametrize(
    ("samples", "named"),
    [
        (spectra_frame()[:0], "empty"),
        (spectra_frame().astype({910: str}), "'910'"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "several columns named 'a'"),
        (pd.DataFrame({"a": [1.0, np.inf]}), "sample 1"),
        ([[1, 2], [3]], "one length"),
        (np.array([["a", "b"]]), "data frame"),
        (np.array([[1.0, np.nan]]), "nan"),
        (7, "data frame"),
        ([], "data frame"),
        (None, "no samples"),
        ("absent.spc", "absent.spc"),
    ],
)
def test_what_cannot_be_samples_is_named(lab, samples, named):
    with pytest.raises(InputError, match=named):
        lab.inspect(samples)


def test_a_frame_travels_in_binary_and_always_as_the_same_bytes():
    frame = spectra_frame(200)
    packed = FrameContents.of(frame).pack()
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        assert (np.load(archive.open("numbers.npy")) == frame[AXIS].to_numpy()).all()
        assert {member.date_time[0] for member in archive.infolist()} == {1980}


def test_a_damaged_frame_is_refused(lab):
    packed, chance = FrameContents.of(spectra_frame(3)).pack(), random.Random(0)
    odd = [
        FrameContents(["1", "2"], np.ones((2, 3))),
        FrameContents(["1"], np.ones(2)),
        FrameContents(["1"], np.ones((2, 1)), cells={"a": [1]}),
        FrameContents(cells={"a": [[1]]}),
        FrameContents(),
    ]
    cut = (packed[: chance.randrange(len(packed))] for _ in range(20))
    for content in [*cut, *(one.pack() for one in odd)]:
        with pytest.raises(VicinalError):
            lab.inspect(content)


def test_a_lone_name_stands_for_a_list_of_one(lab):
    frame, cars = spectra_frame(), cars_frame()
    ways = [
        lambda one: lab.fit(frame, target="grade", background=one("B")).identification,
        lambda one: lab.fit(cars, target="price", ignore=one("colour")).columns,
        lambda one: lab.refit("default", ignore=one("seats2")).columns,
        lambda one: lab.explore(cars, ignore=one("price")),
        lambda one: lab.inspect(b"id,x\na,none\nb,2\n", missing=one("none")),
        lambda one: lab.samples("default", version=1, index=one(3)),
    ]
    for ask in ways:
        assert ask(lambda item: item) == ask(lambda item: [item])
