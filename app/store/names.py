"""Model names that are safe as folder names on every system."""

import re

from ..core.errors import InputError, quote

NAME_PATTERN = r"[A-Za-z0-9](?:[A-Za-z0-9._-]{0,62}[A-Za-z0-9_-])?"
_NAME = re.compile(NAME_PATTERN)
_WINDOWS_DEVICE = re.compile(r"(?:con|prn|aux|nul|com[0-9]|lpt[0-9])(?:\..*)?", re.IGNORECASE)


def is_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name)) and not _WINDOWS_DEVICE.fullmatch(name)


def check_name(name: str, what: str = "a model") -> None:
    if not is_name(name):
        raise InputError(
            f"{quote(name)} cannot name {what}. Use up to 64 of A-Z, a-z, 0-9, '.', '_' and '-', "
            "starting with a letter or digit, not ending in '.', and no Windows device such as NUL."
        )
