"""Multipart bodies, parsed in memory."""

from dataclasses import dataclass, field
from io import BytesIO
from typing import cast

from python_multipart.multipart import Field, File, FormParser, parse_options_header

from ..core.errors import InputError, quote
from ..core.limits import Limits
from ..readers import Upload
from ..service.parsing import NESTED, REPEATABLE

_MOST_FIELDS = 10_000


@dataclass
class Form:
    files: list[Upload] = field(default_factory=list)
    references: Upload | None = None
    texts: list[tuple[str, str]] = field(default_factory=list)

    def add(self, name: str, filename: str | None, content: bytes) -> None:
        if filename == "" and not content:
            return  # A browser sends this for a file input that is left empty.
        if name not in ("file", "references"):
            if filename and name not in NESTED | REPEATABLE:
                raise InputError(f"The part {quote(name)} holds a file. Name such parts `file`.")
            self._add_text(name, content)
        elif filename is None and content.isascii() and not {*b"\r\n"}.intersection(content):
            raise InputError(
                f"The part `{name}` holds the text {quote(content.decode())}, not a file. "
                f"With curl, put @ before the path: -F {name}=@PATH."
            )
        elif name == "file":
            self.files.append(Upload(filename or "", content))
        elif self.references is None:
            self.references = Upload(filename or "", content)
        else:
            raise InputError("`references` is given twice. Join them into one table.")

    def _add_text(self, name: str, content: bytes) -> None:
        if len(self.texts) == _MOST_FIELDS:
            raise InputError(f"The form has more than {_MOST_FIELDS:,} fields.")
        try:
            self.texts.append((name, content.decode()))
        except UnicodeDecodeError:
            raise InputError(f"The part {quote(name)} is not UTF-8 text.") from None


def _text(raw: bytes | None) -> str:
    return (raw or b"").decode(errors="replace")


def parse_form(body: bytes, content_type: str, limits: Limits) -> Form:
    form, ended, n_parts = Form(), [], 0

    def on_field(part: Field) -> None:
        add(part.field_name, None, part.value or b"")

    def on_file(part: File) -> None:
        add(part.field_name, _text(part.file_name), cast(BytesIO, part.file_object).getvalue())

    def add(name: bytes | None, filename: str | None, content: bytes) -> None:
        nonlocal n_parts
        n_parts += filename is not None or name == b"file"
        limits.check("max_files", n_parts - 1, "The number of files")  # One may be `references`.
        form.add(_text(name), filename, content)

    try:
        parser = FormParser(
            "multipart/form-data",
            on_field,
            on_file,
            on_end=lambda: ended.append(True),
            boundary=parse_options_header(content_type)[1].get(b"boundary"),
            config={"MAX_MEMORY_FILE_SIZE": len(body), "MAX_FIELDS": float("inf")},
        )
        parser.write(body)
        parser.finalize()
    except ValueError as error:
        raise InputError(f"The multipart body is malformed: {quote(str(error), 100)}.") from None
    if not ended:
        raise InputError("The multipart body is empty or cut short. Send it again.")
    return form
