"""The docstrings under a class's fields, for /docs and --help.

Pydantic's `use_attribute_docstrings` reads them all at import, a quarter of the server's start.
"""

import ast
import inspect
from itertools import pairwise

from .frozen import Frozen


def field_notes(kind: type[Frozen]) -> dict[str, str]:
    notes: dict[str, str] = {}
    for parent in reversed(kind.__bases__):
        notes |= field_notes(parent) if issubclass(parent, Frozen) else {}
    [definition] = ast.parse(inspect.getsource(kind)).body
    for statements in pairwise(getattr(definition, "body", ())):
        match statements:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(ast.Constant(str(note))):
                notes[name] = inspect.cleandoc(note)
    return notes
