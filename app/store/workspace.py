"""Scratch folders that last as long as the process that claimed them."""

import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from .disk import writing

if TYPE_CHECKING:
    from filelock import BaseFileLock

_OWNER_LOCK = "owner.lock"


def file_lock(path: Path) -> "BaseFileLock":
    """The system releases it when its process dies, however that happens."""
    from filelock import FileLock

    return FileLock(path, thread_local=False, poll_interval=0.005)


class Claim:
    def __init__(self, workspace: "Workspace", folder: Path) -> None:
        self.folder, self._workspace = folder, workspace
        self._lock = file_lock(folder / _OWNER_LOCK)
        self._lock.acquire()

    def release(self) -> None:
        with self._workspace.locked():
            self._lock.release()
            shutil.rmtree(self.folder, ignore_errors=True)


class Workspace:
    """The folder `.work` in the store. Nothing in it needs a backup."""

    def __init__(self, root: Path) -> None:
        self.folder = root / ".work"
        self._claims = self.folder / "claims"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """For short changes. It shuts out every other thread, worker and replica."""
        with writing(), file_lock(self.folder / "store.lock"):
            yield

    def claim(self) -> Claim:
        """Call it while `locked`. The folder's name is unique, and sorts by age."""
        folder = self._claims / f"{time.time_ns():016x}{secrets.token_hex(4)}"
        folder.mkdir(parents=True)
        return Claim(self, folder)

    def live_claims(self) -> list[Path]:
        """Call it while `locked`. Oldest first; what dead processes left is removed."""
        live = []
        for folder in sorted(self._claims.glob("*")):
            try:
                with file_lock(folder / _OWNER_LOCK).acquire(blocking=False):
                    pass
            except TimeoutError:
                live.append(folder)
            else:
                shutil.rmtree(folder, ignore_errors=True)
        return live
