"""`python -m benchmarks.speed [PART ...]` measures speed, and rewrites its tables in the manual."""

import argparse
import tempfile
import time
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

PARTS = (
    "serving",
    "auto",
    "library",
    "identify",
    "table",
    "busy",
    "batch",
    "fitting",
    "growth",
    "additions",
    "million",
    "cache",
)
_PEERS = {
    "serving": ["sklearn"],
    "auto": ["sklearn"],
    "library": ["faiss", "sklearn"],
    "identify": ["threadpoolctl"],
    "table": ["sklearn"],
    "fitting": ["sklearn"],
}


def _check_needs(parts: list[str]) -> None:
    if absent := {peer for part in parts for peer in _PEERS.get(part, ()) if not find_spec(peer)}:
        raise SystemExit(
            f"The peers are not installed ({', '.join(sorted(absent))}). "
            "Install them with: pip install -e '.[bench]'"
        )


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; or all")
    parts = parser.parse_args().parts or list(PARTS)
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part {', '.join(sorted(unknown))}; try {', '.join(PARTS)}")
    _check_needs(parts)
    for part in parts:
        started = time.monotonic()
        print(f"== {part}", flush=True)
        with tempfile.TemporaryDirectory(prefix="vicinal-bench-") as scratch:
            import_module(f"{__package__}.{part}").run(Path(scratch))
        print(f"({time.monotonic() - started:.0f} s)\n", flush=True)


if __name__ == "__main__":
    main()
