"""Immutable model versions in a folder that several processes may share."""

from .finding import VersionId
from .manifest import Manifest
from .names import check_name
from .store import Store, SupersededError
from .version import StoredModel, write_version
from .workspace import Workspace

__all__ = [
    "Manifest",
    "Store",
    "StoredModel",
    "SupersededError",
    "VersionId",
    "Workspace",
    "check_name",
    "write_version",
]
