"""The watcher, on a clock that the tests turn."""

import hashlib
import json
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from app.client import Client
from app.client.call import Call
from app.core.errors import UnavailableError
from app.settings import Settings
from app.watch.arrivals import Arrivals, Folder
from app.watch.asking import Asker
from app.watch.results import HEADINGS, PredictedFile, ResultsFile
from app.watch.rows import new_rows
from app.watch.watcher import Watcher
from benchmarks.support.substances import measured, substances
from tests.support.lab import AXIS, read_rows, spectrum, table_of, text_of

SETTLE, PATIENCE = 2, 10
INCOMING = Path("incoming")


class Bench:
    def __init__(self):
        self.now, self.results, self.client = 0, None, Client()
        self.restart()

    def restart(self, folder=Folder(INCOMING), out="results.csv", command="predict", **fields):  # noqa: B008
        if self.results:
            self.results.close()
        self.results = ResultsFile(Path(out), "meat", semicolons=False)
        arrivals = Arrivals(folder, SETTLE, lambda: self.now)
        call = Call(command, {"model": "meat"} | fields)
        asker = Asker(self.client, call, folder.path, Settings())
        self.watcher = Watcher(arrivals, self.results, asker, PATIENCE, print, print)

    def after(self, seconds, column="file"):
        """The results, once so many seconds have passed."""
        self.watcher.step()
        for _ in range(seconds):
            self.now += 1
            self.watcher.step()
        return [row[column] for row in read_rows(self.results.path)]


@pytest.fixture
def bench(meat):
    bench = Bench()
    yield bench
    bench.results.close()
    bench.client.close()


def put(name, text, mode="w"):
    with (INCOMING / name).open(mode, encoding="utf-8") as stream:
        stream.write(text)


def test_a_file_is_predicted_once_it_has_settled_and_never_again(bench):
    put("a.txt", text_of(20.3))
    assert bench.after(SETTLE - 1) == []
    [value] = bench.after(1, "value")
    assert float(value) == pytest.approx(20.3, abs=0.5)
    bench.restart()
    os.utime(INCOMING / "a.txt", (1, 1))
    assert bench.after(20) == ["a.txt"]


def test_new_content_is_predicted_even_with_the_same_size_and_date(bench):
    put("a.txt", text_of(20).ljust(999) + "\n")
    bench.after(SETTLE)
    before = (INCOMING / "a.txt").stat()
    put("a.txt", text_of(35).ljust(999) + "\n")
    os.utime(INCOMING / "a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert list(map(float, bench.after(SETTLE, "value"))) == pytest.approx([20, 35], abs=0.1)


@pytest.mark.parametrize(("piece", "pause"), [(13, SETTLE - 1), (97, PATIENCE - 1)])
def test_a_slow_writer_is_waited_for(bench, piece, pause):
    text = text_of(20.3)
    for start in range(0, len(text), piece):
        put("a.txt", text[start : start + piece], "a")
        assert bench.after(pause) == [] or start + piece >= len(text)
    assert bench.after(20, "verdict") == ["ok"]


def test_a_file_that_is_valid_when_cut_in_its_last_number_is_waited_for(bench):
    put("a.csv", table_of({"a": 20.3})[:-4])
    assert bench.after(PATIENCE - 1) == []
    assert bench.after(1) == ["a.csv"]


@pytest.mark.skipif(sys.platform == "darwin", reason="open files are not seen on macOS")
def test_a_file_that_is_still_open_is_waited_for(bench):
    heading, first, second = table_of({"a": 12, "b": 30}).splitlines(keepends=True)
    with (INCOMING / "t.csv").open("w") as stream:
        print(heading + first, end="", file=stream, flush=True)
        assert bench.after(2 * PATIENCE) == []
        stream.write(second)
    assert bench.after(SETTLE, "id") == ["a", "b"]


def test_only_the_rows_added_to_a_table_are_recorded(bench, vicinal):
    lines = table_of({"a": 12.2, "b": 30.3, "c": 22.2}).splitlines(keepends=True)
    put("t.csv", lines[0] + lines[1])
    bench.after(SETTLE)
    vicinal("retire meat s05")
    put("t.csv", lines[2], "a")
    assert bench.after(SETTLE, "id") == ["a", "b"]
    put("t.csv", lines[3][:50], "a")
    assert bench.after(PATIENCE, "verdict")[2:] == ["error"]
    bench.restart()
    put("t.csv", lines[3][50:], "a")
    assert bench.after(SETTLE, "id") == ["a", "b", "", "c"]


def test_bad_files_are_recorded_with_the_reason_and_hold_up_nothing(bench):
    (INCOMING / "cut.spc").write_bytes(Path("scan.spc").read_bytes()[:600])
    put("empty.txt", "")
    put("good.txt", text_of(20))
    assert bench.after(SETTLE) == ["good.txt"]
    assert bench.after(PATIENCE) == ["good.txt", "cut.spc"]
    bench.restart()
    _, cut, empty = bench.after(7 * PATIENCE, "detail")
    assert "cut short" in cut
    assert "empty" in empty
    shutil.copy("scan.spc", INCOMING / "cut.spc")
    assert bench.after(SETTLE, "verdict") == ["ok", "error", "error", "ok"]


def test_a_bad_file_is_tried_again_with_other_options(bench):
    (INCOMING / "t.csv").write_text(table_of({"Müller": 20}), encoding="cp1252")
    put("good.txt", text_of(20))
    bench.after(PATIENCE)
    bench.restart(encoding="cp1252")
    assert bench.after(SETTLE, "id") == ["good", "", "Müller"]


def test_temporary_files_clutter_and_results_are_left_alone(bench):
    bench.restart(out="incoming/other.csv")
    bench.after(0)
    bench.restart(out="incoming/results.csv")
    for name in ("a.txt.part", "b.TMP", ".hidden", "~$lab.xlsx", "Thumbs.db"):
        put(name, text_of(20))
    assert bench.after(2 * PATIENCE) == []
    (INCOMING / "a.txt.part").rename(INCOMING / "a.txt")
    assert bench.after(2 * PATIENCE) == ["a.txt"]


def test_patterns_and_subfolders(bench):
    (INCOMING / "monday").mkdir()
    for name in ("a.TXT", "monday/a.txt", "b.log"):
        put(name, text_of(20))
    bench.restart(Folder(INCOMING, ["*.txt"]))
    assert bench.after(SETTLE) == ["a.TXT"]
    bench.restart(Folder(INCOMING, ["*.txt"], recursive=True))
    assert bench.after(SETTLE) == ["a.TXT", "monday/a.txt"]


def test_a_dropped_request_cannot_choose_the_model(bench):
    put("a.json", json.dumps({"model": "other", "samples": [[0.5] * 40]}))
    assert bench.after(SETTLE, "model") == ["meat"]
    assert bench.after(0, "version") == ["1"]


def test_files_wait_for_a_model_and_follow_its_versions(bench, vicinal):
    fit = "fit spectra --references lab.xlsx --target fat --model meat --recipe knn"
    bench.after(0)
    vicinal("delete meat --yes")
    put("a.txt", text_of(20))
    assert bench.after(3 * PATIENCE) == []
    assert list(bench.watcher.troubles) == ["model"]
    vicinal(fit)
    assert bench.after(SETTLE, "version") == ["1"]
    vicinal(fit)
    put("b.txt", text_of(21))
    assert bench.after(SETTLE, "version") == ["1", "2"]
    assert not bench.watcher.troubles


def test_a_file_that_brings_the_server_down_does_not_block_the_rest(bench, monkeypatch):
    send = bench.client.send

    def fragile(request):
        if [upload.name for upload in request.uploads] == ["a.txt"]:
            raise UnavailableError("Out of memory.")
        return send(request)

    put("a.txt", text_of(20))
    put("b.txt", text_of(21))
    with monkeypatch.context() as patch:
        patch.setattr(bench.client, "send", fragile)
        assert bench.after(2 * PATIENCE) == ["b.txt"]
    assert bench.after(SETTLE) == ["b.txt", "a.txt"]


def test_a_folder_that_goes_away_for_a_while(bench):
    put("a.txt", text_of(20))
    bench.after(SETTLE)
    INCOMING.rename("away")
    bench.after(3)
    assert list(bench.watcher.troubles) == ["folder"]
    Path("away").rename(INCOMING)
    put("b.txt", text_of(21))
    assert bench.after(SETTLE) == ["a.txt", "b.txt"]


@pytest.mark.parametrize(("locked", "mode"), [("results.csv", "a+b"), ("a.txt", "rb")])
def test_nothing_is_lost_to_a_locked_file(bench, monkeypatch, locked, mode):
    real_open = Path.open

    def as_on_windows(path, *args, **kwargs):
        if path.name == locked and mode in (*args, *kwargs.values()):
            raise PermissionError(13, "Permission denied")
        return real_open(path, *args, **kwargs)

    put("a.txt", text_of(20))
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", as_on_windows)
        assert bench.after(3 * PATIENCE) == []
        bench.restart()
        assert bench.after(3 * PATIENCE) == []
    assert bench.after(PATIENCE, "verdict") == ["ok"]


def test_new_targets_get_columns_and_earlier_rows_stay(bench, vicinal):
    put("a.txt", text_of(20.3))
    [first] = bench.after(SETTLE, "value")
    fats = np.load("fat.npy")
    y = pd.DataFrame({"fat": fats, "water, total": 80 - fats})
    bench.client.fit(np.load("library.npy"), y=y, axis=AXIS, model="meat", recipe="knn")
    put("b.txt", text_of(30.3))
    bench.after(SETTLE)
    a, b = read_rows()
    assert (a["value"], a["value.fat"]) == (first, None)
    assert float(b["value.fat"]) == float(b["value"]) == pytest.approx(30.3, abs=2)
    assert float(b["value.water  total"]) == pytest.approx(80 - float(b["value"]))
    assert list(b)[: len(HEADINGS)] == list(HEADINGS)


def test_each_sample_of_a_growing_table_is_recorded_once(bench):
    bench.restart(record="true")
    lines = table_of({"a": 12.2, "b": 30.3, "c": 22.2}).splitlines(keepends=True)
    put("t.csv", lines[0] + lines[1])
    bench.after(SETTLE)
    put("t.csv", lines[2] + lines[3], "a")
    values = bench.after(SETTLE, "value")
    recorded = {one.id: one.value for one in bench.client.results("meat").results}
    assert recorded == dict(zip("abc", map(float, values), strict=True))
    assert bench.client.results("meat").total == 3


@pytest.mark.parametrize("name", ["t.xlsx", "t.csv"])
def test_each_row_of_a_table_that_is_saved_whole_is_recorded_once(bench, name):
    def save(*fats, **notes):
        table = pd.DataFrame([spectrum(fat) for fat in fats], columns=AXIS).assign(**notes)
        table.insert(0, "id", [f"s{fat}" for fat in fats])
        (table.to_excel if name == "t.xlsx" else table.to_csv)(INCOMING / name, index=False)
        return bench.after(PATIENCE, "id")

    bench.restart(record="true")
    assert save(20) == ["s20"]
    assert save(12, 20, 30) == ["s20", "s12", "s30"]
    assert save(30, 12, operator="AB") == ["s20", "s12", "s30"]
    bench.restart(record="true")
    expected = ["s20", "s12", "s30", "s25", "s12"]
    assert save(30, 25, 20, 12, 12) == expected
    assert [one.id for one in bench.client.results("meat").results] == expected[::-1]


def test_a_skipped_row_is_reported_once(bench):
    bench.restart(skip_bad="true")
    lines = table_of({"a": 12.2, "b": 30.3, "c": 22.2}).splitlines(keepends=True)
    put("t.csv", lines[0] + lines[1] + lines[2].rpartition(",")[0] + ",oops\n")
    assert bench.after(SETTLE, "verdict") == ["ok", "error"]
    put("t.csv", lines[3], "a")
    assert bench.after(SETTLE, "id") == ["a", "b", "c"]


def test_a_table_that_an_earlier_release_began_goes_on_from_there():
    stored = {"size": 2, "sha256": hashlib.sha256(b"ab").hexdigest(), "n_samples": 2}
    before = PredictedFile.model_validate(stored | {"last_value": 1.0, "ends_mid_line": False})
    digests = dict(enumerate("abc"))
    assert new_rows(b"abc", digests, before)[0] == [2]
    assert new_rows(b"xbc", digests, before)[0] == [0, 1, 2]


def test_a_file_that_is_sent_again_after_a_kill_is_recorded_once(bench, monkeypatch):
    bench.restart(record="true")
    put("a.txt", text_of(20.3))
    monkeypatch.setattr(bench.results, "record", lambda *_: sys.exit())
    with pytest.raises(SystemExit):
        bench.after(SETTLE)
    bench.client.retire("meat", "s05")
    bench.restart(record="true")
    assert bench.after(SETTLE) == ["a.txt"]
    assert bench.client.results("meat").total == 1


@pytest.mark.parametrize("is_killed", [True, False], ids=["killed", "reply lost"])
@pytest.mark.parametrize("grows", [True, False], ids=["grows", "goes"])
def test_rows_whose_reply_never_came_are_recorded_once(bench, monkeypatch, is_killed, grows):
    send = bench.client.send

    def without_reply(call):
        reply = send(call)
        if call.command == "predict":
            raise SystemExit if is_killed else UnavailableError("The connection was reset.")
        return reply

    bench.restart(record="true")
    lines = table_of({"a": 12.2, "b": 30.3, "c": 22.2}).splitlines(keepends=True)
    put("t.csv", lines[0] + lines[1])
    bench.after(SETTLE)
    put("t.csv", lines[2], "a")
    with monkeypatch.context() as patch, suppress(SystemExit):
        patch.setattr(bench.client, "send", without_reply)
        bench.after(SETTLE)
    assert bench.client.results("meat").total == 2
    put("t.csv", lines[3], "a") if grows else (INCOMING / "t.csv").unlink()
    if is_killed:
        bench.restart(record="true")
    expected = ["a", "b", "c"] if grows else ["a", "b"]
    assert bench.after(PATIENCE, "id") == expected
    assert [one.id for one in bench.client.results("meat").results] == expected[::-1]
    assert bench.results.unanswered() == {}


def test_files_wait_for_their_instrument_and_get_its_values(bench):
    bench.restart(instrument="line2")
    np.save(INCOMING / "a.npy", spectrum(20.3) + 0.2)
    assert bench.after(2 * PATIENCE) == []
    assert "line2" in str(bench.watcher.troubles["model"])
    standards = pd.DataFrame(np.load("library.npy") + 0.2, [f"s{n:02}" for n in range(24)], AXIS)
    bench.client.set_instrument("meat", "line2", standards[::3])
    assert bench.after(SETTLE, "instrument") == ["line2"]
    [wanted] = bench.client.predict(
        INCOMING / "a.npy", model="meat", instrument="line2"
    ).predictions
    assert float(read_rows()[0]["value"]) == wanted.value


def test_identification_names_the_known_and_doubts_the_rest(bench, vicinal):
    pure = substances(21)
    bench.client.fit(pure[:20], y=[f"s{n}" for n in range(20)], model="drugs", recipe="auto")
    np.save(INCOMING / "bags.npy", measured(pure[[3, 20]]))
    vicinal(
        "watch incoming --model drugs --identify --once --settle 0 --strict --out i.csv", code=6
    )
    rows = read_rows("i.csv")
    assert [(row["value"], row["verdict"]) for row in rows] == [("s3", "ok"), ("", "unknown")]
    assert "--identify" in vicinal("watch incoming --claimed s3", code=2).err


def test_an_envi_pair_is_one_file_whichever_half_comes_first(bench):
    (INCOMING / "a.img").write_bytes(spectrum(20.3).astype("<f4").tobytes())
    assert bench.after(PATIENCE, "verdict") == ["error"]
    sizes = f"samples = 1\nlines = 1\nbands = {len(AXIS)}\n"
    put("a.hdr", f"ENVI\n{sizes}data type = 4\ninterleave = bip\nbyte order = 0\n")
    assert bench.after(3 * PATIENCE) == ["a.img", "a.img"]
    assert float(read_rows()[1]["value"]) == pytest.approx(20.3, abs=0.5)


@pytest.mark.parametrize("pattern", ["*.spc", "'*.spc'"])
def test_a_pattern_may_keep_its_quotes_as_in_cmd_exe(meat, vicinal, pattern):
    shutil.copy("scan.spc", INCOMING)
    put("b.txt", text_of(20))
    vicinal("watch incoming --model meat --once --settle 0 --pattern", pattern)
    assert [row["file"] for row in read_rows()] == ["scan.spc"]
