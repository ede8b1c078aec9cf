"""What Windows, and programs written for it, do differently."""

import asyncio
import mimetypes
import re
import sys

import pytest
import uvicorn

from app.cli.serve import _configure
from app.settings import Settings
from tests.support.samples import answered

WORD, EXTENDED = (
    'filename="=?utf-8?B?UHLDvGZ1bmcgMS50eHQ=?="',
    "filename*=utf-8''Pr%C3%BCfung%201.txt",
)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (f"{WORD}; {EXTENDED}", "Prüfung 1"),  # As .NET's MultipartFormDataContent writes it.
        (WORD, "Prüfung 1"),
        (EXTENDED, "Prüfung 1"),
        ('filename="Prüfung 1.txt"', "Prüfung 1"),
        ("filename=plain.txt; filename*=unknown''%FF.txt", "plain"),
        ("filename=plain.txt; filename*=utf-8''%FF.txt", "plain"),
    ],
)
def test_a_files_name_becomes_its_id(client, names, expected):
    part = f"Content-Disposition: form-data; name=file; {names}\r\n\r\n1 5\n2 6\n3 4\n"
    label = {"Content-Type": 'multipart/form-data; boundary="b-1"'}
    reply = client.post("/inspect", content=f"--b-1\r\n{part}\r\n--b-1--\r\n", headers=label)
    assert answered(reply)["samples"][0]["id"] == expected


def test_scripts_keep_their_type_whatever_the_registry_says(start):
    for suffix in ".js", ".css":
        mimetypes.add_type("text/plain", suffix)
    client = start()
    for page in "/", "/docs":
        files = re.findall(r'"([\w/.-]+\.(js|css))"', client.get(page).text)
        assert {suffix for _, suffix in files} == {"js", "css"}
        for path, suffix in files:
            label = client.get(f"/{path.lstrip('./')}").headers["content-type"]
            assert label.startswith({"js": "text/javascript", "css": "text/css"}[suffix])


def test_several_workers_do_not_use_the_proactor_loop(monkeypatch):
    monkeypatch.setattr(uvicorn.Config, "configure_logging", lambda _: None)
    config = _configure(Settings(), workers=2)
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setitem(sys.modules, "uvloop", None)
    assert config.get_loop_factory() is asyncio.SelectorEventLoop
