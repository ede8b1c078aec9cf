from app.core.field_notes import field_notes
from app.core.frozen import Frozen


class Parent(Frozen):
    size: int = 1
    """In metres."""
    bare: int = 2


class Child(Parent):
    """Not a field's note."""

    mass: float
    """In grams,
    when dry."""


def test_notes_are_those_under_the_fields_and_are_inherited():
    assert field_notes(Child) == {"size": "In metres.", "mass": "In grams,\nwhen dry."}
