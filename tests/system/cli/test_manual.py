"""The manual covers the commands, the commands cover the routes, and the examples run."""

import re
import shlex
import shutil

import pytest
from app.cli.results import HEADINGS

from app import __version__
from app.cli import COMMANDS, build_parser
from app.cli.exits import Exit
from tests.support.lab import read_rows
from tests.support.server import ROOT

PAGE = (ROOT / "docs" / "command-line.md").read_text(encoding="utf-8")


def actions(command):
    return build_parser(command)._actions


def test_the_manual_has_every_flag_and_no_other():
    flags = {flag for name in COMMANDS for one in actions(name) for flag in one.option_strings}
    assert set(re.findall(r"(?<=[ `])--?[a-z][a-z-]*", PAGE)) - {"-m"} == flags


def test_the_manual_has_every_command_exit_code_and_column():
    wanted = [f"| `vicinal {name}" for name in COMMANDS] + [f"| {code:d} |" for code in Exit]
    assert [text for text in [*wanted, *map("`{}`".format, HEADINGS)] if text not in PAGE] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_help_explains_every_flag_and_its_example_parses(command):
    parser = build_parser(command)
    assert all(one.help and "None" not in one.help for one in parser._actions)
    for example in re.findall(rf"\n  vicinal {command} (.*)", parser.format_help()):
        assert parser.parse_args(shlex.split(example)).command == command


def test_the_overview_and_the_version(vicinal):
    overview = vicinal("--help").out
    assert all(f"\n  {command} " in overview for command in COMMANDS)
    assert vicinal("--version").out == f"vicinal {__version__}\n"


def test_the_examples_lead_from_spectra_and_a_workbook_to_a_watched_prediction(vicinal, lab):
    shutil.copy("scan.spc", "incoming")
    (lab / "recipe.json").write_text('{"k": 2}')
    for line in "".join(re.findall(r"(?s)```sh\n(.*?)```", PAGE)).splitlines():
        vicinal(line.removeprefix("vicinal "))
    [row] = read_rows()
    assert (row["file"], row["verdict"], row["model"]) == ("scan.spc", "ok", "meat")
    assert float(row["value"]) == pytest.approx(20.3, abs=0.3)
    assert len(read_rows("held-out.csv")) == 24
    assert len(read_rows("neighbours.csv")) == 24 * 5
