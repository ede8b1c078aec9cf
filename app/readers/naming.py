"""Makes the ids of samples, and the names of substances, from the names of files."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

_REPEAT = re.compile(r"(.*[^ _(-])[ _(-]{1,2}(\d{1,3})\)?")


@dataclass(frozen=True)
class NamedFile:
    path: str
    n_samples: int
    headings: Sequence[str]
    """The file's own names for its samples, if it has any."""


def name_samples(files: Sequence[NamedFile]) -> tuple[list[str], list[tuple[str, ...]]]:
    """Give each sample's id, and the other ways in which a sheet may name it."""
    paths = [_as_path(file.path, number) for number, file in enumerate(files, 1)]
    stems = _distinct([(path.stem, path.name, _in_folder(path), str(path)) for path in paths])
    namesakes = Counter(path.name for path in paths)
    choices: list[tuple[str, ...]] = []
    spellings: list[tuple[str, ...]] = []
    for file, path, stem in zip(files, paths, stems, strict=True):
        if file.headings:
            choices += [(heading, f"{stem}#{heading}") for heading in file.headings]
        elif file.n_samples == 1:
            choices.append((stem,))
        else:
            choices += [(f"{stem}#{number}",) for number in range(1, file.n_samples + 1)]
        written = [str(path), _in_folder(path), *[path.name] * (namesakes[path.name] == 1)]
        bare = [text.removesuffix(path.suffix) for text in written]
        whole = (*written, *bare, *(f"{text}.gz" for text in written if _is_packed(file.path)))
        if file.headings:
            spellings += [(f"{stem}#{number + 1}", *whole) for number in range(file.n_samples)]
        else:
            spellings += [whole] * file.n_samples
    return _distinct(choices), spellings


def name_substances(files: Sequence[NamedFile]) -> list[str]:
    """Name each spectrum's substance by its heading, else its folder, else its file."""
    paths = [_as_path(file.path, number) for number, file in enumerate(files, 1)]
    by_folder = len({path.parent for path in paths}) > 1 and all(p.parent.name for p in paths)
    names = [
        name
        for file, path in zip(files, paths, strict=True)
        for name in file.headings or [path.parent.name if by_folder else path.stem] * file.n_samples
    ]
    # caffeine_1 and caffeine_2 are repeats, but Nylon 6 and Nylon 12 are two substances.
    numbered = {name: match for name in set(names) if (match := _REPEAT.fullmatch(name))}
    numbers: dict[str, set[int]] = {}
    for match in numbered.values():
        numbers.setdefault(match[1], set()).add(int(match[2]))
    for name in numbers.keys() & names:
        numbers[name].add(1)
    runs = {name for name, run in numbers.items() if min(run) <= 1 < len(run) > max(run) - min(run)}
    plain = {name: match[1] for name, match in numbered.items() if match[1] in runs}
    return [plain.get(name, name) for name in names]


def _is_packed(name: str) -> bool:
    return name.lower().endswith(".gz")


def _as_path(name: str, number: int) -> PurePosixPath:
    # macOS stores accents as separate characters, and a local name need not be valid Unicode.
    name = name[:-3] if _is_packed(name) else name
    text = unicodedata.normalize("NFC", name.encode(errors="replace").decode())
    path = PurePosixPath(text.replace("\\", "/"))
    return path if path.name else PurePosixPath(f"file{number}")


def _in_folder(path: PurePosixPath) -> str:
    return str(PurePosixPath(path.parent.name, path.name))


def _distinct(choices: Sequence[tuple[str, ...]]) -> list[str]:
    """Give each item the first of its choices that no other has, or else add a number."""
    names = [options[0] for options in choices]
    for level in range(1, max(map(len, choices))):
        counts = Counter(names)
        names = [
            options[level] if counts[name] > 1 and level < len(options) else name
            for name, options in zip(names, choices, strict=True)
        ]
    taken = set(names)
    seen: Counter[str] = Counter()
    for index, name in enumerate(names):
        seen[name] += 1
        if seen[name] > 1:
            while f"{name} ({seen[name]})" in taken:
                seen[name] += 1
            names[index] = f"{name} ({seen[name]})"
            taken.add(names[index])
    return names
