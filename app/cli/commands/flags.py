"""Flags made from the operations' options, so that the two cannot drift apart."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from itertools import pairwise
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import click

from ...client.files import expand
from ...core.frozen import Frozen
from ...readers import ReadOptions
from ..inputs import OPTION, PAIRS

_ALONE = "true"
_READING = ReadOptions.model_fields
_FROM_FILE = "JSON text, or a file that holds it."
_LIST = "A .npy file, a text file with one a line, or JSON."
_PLACEHOLDERS = {
    "COLUMN": (
        "target",
        "group",
        "ignore",
        "join",
        "claimed_column",
        "keep",
        "average",
        "measured_column",
        "amount",
    ),
    "NAME": ("model", "encoding", "sheet", "instrument", "claimed", "spectrum_prefix"),
    "ZONE": ("measured_zone",),
    "N": ("version", "k", "seed", "limit", "offset", "index", "mixture", "select", "components"),
    "VERSION": ("a", "b"),
    "FILE": ("y", "axis"),
    "JSON": ("columns", "specification"),
    "SHARE": ("confidence", "alarm_rate"),
    "TIME": ("measured", "since", "until"),
    "auto|leave_one_out|none|FOLDS": ("validation",),
}
_MORE_HELP = {
    "recipe": _FROM_FILE,
    "columns": _FROM_FILE,
    "y": _LIST,
    "axis": _LIST,
}
_OWN_HELP = {"wait": "--no-wait leaves the change to the server at --url, and prints its job."}


class Command(click.Command):
    """A command in which a flag that may stand alone, such as --average, may come before a file."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, self._standing_alone(args, _names_files))
        except click.MissingParameter:
            # A column may share its name with a folder, so that is taken only for lack of another.
            ctx.params.clear()
            return super().parse_args(ctx, self._standing_alone(args, bool))

    def _standing_alone(self, words: list[str], is_path: Callable[[str], bool]) -> list[str]:
        """Give each such flag its own value where a path follows, which it would take otherwise."""
        flags = (one for one in self.params if isinstance(one, click.Option))
        names = {name for one in flags if one.flag_value == _ALONE for name in one.opts}
        return [
            f"{word}={_ALONE}" if word in names and is_path(following) else word
            for word, following in pairwise([*words, ""])
        ]


def _names_files(word: str) -> bool:
    """Tell whether a word is a file, a pattern of files, or a path with a folder in it."""
    with suppress(OSError):  # The word is too long for a path.
        found = expand(word) if word else []
        return any(one.is_file() or (one.is_dir() and one.name != word) for one in found)
    return False


def switch(name: str, meaning: str) -> click.Option:
    return click.Option([name], is_flag=True, help=meaning)


def option_flags(kind: type[Frozen], without: Collection[str] = ()) -> Iterator[click.Option]:
    """Yield a flag for each option. Values stay text, which the service parses like a form."""
    # How files are read comes last, as it is seldom needed.
    for name, field in sorted(kind.model_fields.items(), key=lambda one: one[0] in _READING):
        if name in without:
            continue
        kinds = _alternatives(field.annotation)
        meaning = f"{field.description or ''} {_MORE_HELP.get(name, '')}"
        # --alarm-rate, and --alarm_rate as the route spells it.
        names = list(dict.fromkeys([name.replace("_", "-"), name]))
        how: dict[str, Any] = {"multiple": True, "metavar": _placeholder(name, kinds)}
        if {*kinds} - {type(None)} == {bool}:
            how = {"is_flag": True, "default": None}
            names = names if field.default is False else [f"{one}/--no-{one}" for one in names]
        elif {bool, str} <= {*kinds}:  # The flag may stand alone, or name a column.
            how |= {"is_flag": False, "flag_value": _ALONE}
        elif isinstance(field.default, str | float | int):
            meaning += f" Default: {field.default}."
        elif name not in _MORE_HELP and any(get_origin(one) is list for one in kinds):
            meaning += " Repeat the flag for each."
        declared = [*(f"--{one}" for one in names), OPTION + name]
        yield _Flag(declared, help=" ".join(_OWN_HELP.get(name, meaning).split()), **how)


def option_argument(kind: type[Frozen], name: str) -> click.Argument:
    """Make the argument of an option that is given by position."""
    if get_origin(kind.model_fields[name].annotation) is dict:
        return click.Argument([PAIRS + name], nargs=-1, required=True, metavar="COLUMN=VALUE...")
    return click.Argument([OPTION + name], metavar=name.upper())


def _alternatives(annotation: Any) -> list[Any]:
    """List the types that an option may have, with unions taken apart."""
    if get_origin(annotation) is Annotated:
        return _alternatives(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [one for member in get_args(annotation) for one in _alternatives(member)]
    return [annotation]


class _Flag(click.Option):
    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        """Show the flag in `--help` with only its first spelling."""
        names = " / ".join([*self.opts[:1], *self.secondary_opts[:1]])
        return f"{names} {'' if self.is_flag else self.metavar}".strip(), self.help or ""


def _placeholder(name: str, kinds: list[Any]) -> str:
    for placeholder, names in _PLACEHOLDERS.items():
        if name in names:
            return placeholder
    literals = (one for one in kinds if get_origin(one) is Literal)
    return "|".join(choice for one in literals for choice in get_args(one)) or name.upper()
