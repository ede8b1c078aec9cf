"""Writing a reply to the terminal or a file, as a table, JSON, CSV or a workbook."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from ..client.call import Call, Document, Json
from ..client.tables import table_of
from ..core.errors import InputError, StorageError
from ..service.sheets import as_csv, as_workbook, plain
from .render import lines_of
from .terminal import tell

_ALL = 10**9


def semicolons_flag() -> click.Option:
    meaning = "Write CSV with semicolons and decimal commas, as Excel expects in much of Europe."
    return click.Option(["--semicolons"], is_flag=True, help=meaning)


def output_flags() -> list[click.Option]:
    meaning = "Write to this file: CSV, or what a name that ends in .json or .xlsx asks for."
    return [
        click.Option(["--json"], is_flag=True, help="Give the route's reply as it is."),
        click.Option(["--csv"], is_flag=True, help="Give CSV for a spreadsheet."),
        semicolons_flag(),
        click.Option(["--out"], type=Path, metavar="FILE", help=meaning),
    ]


def check_folder_of(out: Path) -> None:
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"--out is {str(out)!r}, but must name a file in a folder that exists.")


@dataclass(frozen=True)
class Output:
    form: str
    """This is `lines`, `json`, `csv` or `xlsx`."""
    out: Path | None
    semicolons: bool

    @classmethod
    def of(cls, given: dict[str, Any]) -> "Output":
        out, semicolons = given.get("out"), given.get("semicolons", False)
        asked = [form for form in ("json", "csv") if given.get(form)]
        if len(asked) > 1:
            raise InputError("--csv is not allowed with --json. Choose one.")
        suffix = out.suffix.lower() if out else ""
        if suffix == ".xls" or (suffix == ".xlsx" and asked):
            raise InputError(f"--out cannot write that as {suffix}. Name a .csv or .xlsx file.")
        by_name = {".json": "json", ".xlsx": "xlsx"}.get(suffix, "csv")
        return cls(
            asked[0] if asked else by_name if out or semicolons else "lines", out, semicolons
        )

    def check(self, sources: Sequence[Path]) -> None:
        if (out := self.out) is not None:
            check_folder_of(out)
            if out.exists() and any(path.exists() and out.samefile(path) for path in sources):
                raise InputError(f"--out would overwrite {str(out)!r}, which is also an input.")

    def asking(self, call: Call) -> Call:
        """Ask for what this output needs: all the results, or the route's own file."""
        fields, is_sheet = call.fields, self.form in ("csv", "xlsx")
        is_record = is_sheet and call.command == "results"
        if is_record:
            call = call.given(limit=fields.get("limit", _ALL))
        if (is_sheet and fields.get("readable")) or (is_record and fields.get("spectra")):
            call = call.given(format=fields.get("format", self.form))
        return call.given(semicolons=True) if self.semicolons and "format" in call.fields else call

    def present(self, command: str, reply: Json | Document) -> None:
        if isinstance(reply, Document):
            self._write(reply.content)
            return
        if self.form == "lines":
            sys.stdout.writelines(plain(line) + "\n" for line in lines_of(command, reply))
        elif self.form == "json":
            indent = 2 if sys.stdout.isatty() and not self.out else None
            self._write_text(json.dumps(reply, indent=indent) + "\n")
        else:
            sheet = table_of(command, reply)
            rows = [sheet.headings, *sheet.rows]
            if self.form == "xlsx":
                self._write(as_workbook(rows))
            else:
                self._write_text(as_csv(rows, self.semicolons))
        sys.stdout.flush()
        for notice in [*reply.get("warnings", ()), *reply.get("damaged", ())]:
            tell(f"Warning: {notice['detail']}")
        for one in reply.get("skipped", ()):
            tell(f"Skipped {one['source']}: {one['detail']}")

    def _write_text(self, text: str) -> None:
        if self.out is None:
            sys.stdout.write(text.replace("\r\n", "\n"))
        else:
            # Excel reads UTF-8 only after a byte order mark, which other programs do not expect.
            self._write(text.encode("utf-8" if text.isascii() else "utf-8-sig"))

    def _write(self, content: bytes) -> None:
        if self.out is None:
            if sys.stdout.isatty():
                raise InputError("The reply is a file. Name where it goes with --out.")
            sys.stdout.buffer.write(content)
            return
        try:
            self.out.write_bytes(content)
        except OSError as error:
            raise StorageError(
                f"The command ran, but {str(self.out)!r} cannot be written: {error.strerror}. "
                "If it is open in another program, close it."
            ) from None
        tell(f"Wrote {self.out}")
