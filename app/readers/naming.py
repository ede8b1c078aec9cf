"""Sample ids made from file names."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath


class FileNames(list[str]):
    """Sample ids that remember, for joining references, how each one's file may be spelled."""

    def __init__(self, names: Iterable[str], spellings: Sequence[tuple[str, ...]]) -> None:
        super().__init__(names)
        self.spellings = spellings


@dataclass(frozen=True)
class NamedFile:
    path: str
    n_samples: int
    headings: Sequence[str]
    """The file's own names for its samples, if it has any."""


def name_samples(files: Sequence[NamedFile]) -> FileNames:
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
        spellings += [(*written, *bare)] * file.n_samples
    return FileNames(_distinct(choices), spellings)


def _as_path(name: str, number: int) -> PurePosixPath:
    # macOS stores accents as separate characters, and a local name need not be valid Unicode.
    text = unicodedata.normalize("NFC", name.encode(errors="replace").decode())
    path = PurePosixPath(text.replace("\\", "/"))
    return path if path.name else PurePosixPath(f"file{number}")


def _in_folder(path: PurePosixPath) -> str:
    return str(PurePosixPath(path.parent.name, path.name))


def _distinct(choices: Sequence[tuple[str, ...]]) -> list[str]:
    """For each item its first choice that no other has; a number tells the rest apart."""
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
