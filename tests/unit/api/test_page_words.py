"""The page has words for every code that the service can send."""

import re

from benchmarks.support.paths import ROOT

APP = ROOT / "app"
_CODE = re.compile(r"""(?:Notice|Alarm)\(\s*code="(\w+)"|\.(?:warn|alarm)\(\s*"(\w+)",""")


def test_every_flag_warning_and_alarm_has_a_heading():
    source = "".join(path.read_text("utf-8") for path in APP.rglob("*.py"))
    codes = {one or other for one, other in _CODE.findall(source)}
    words = (APP / "api/static/js/parts/words.js").read_text("utf-8")
    assert len(codes) > 80
    assert codes - set(re.findall(r"^  (\w+): ", words, re.MULTILINE)) == set()
