"""Results, with their tallies, the forms of their spectra, receipts and evaluations."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def _create(name: str, key: tuple[str, ...], **columns: Any) -> None:
    op.create_table(
        f"vicinal_{name}",
        sa.Column("model", sa.Integer, sa.ForeignKey("vicinal_models.number"), nullable=False),
        *(
            sa.Column(column, kind, nullable=column in ("form", "spectrum"))
            for column, kind in columns.items()
        ),
        sa.PrimaryKeyConstraint("model", *key),
    )


def upgrade() -> None:
    op.create_table(
        "vicinal_models",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("counter", sa.BigInteger, nullable=False),
        sa.UniqueConstraint("name", "key", name="vicinal_models_owner"),
    )
    _create(
        "results",
        ("number",),
        number=sa.BigInteger,
        id=sa.Text,
        spelling=sa.Text,
        naming=sa.Text,
        measured=sa.DateTime,
        version=sa.Integer,
        fingerprint=sa.Text,
        instrument=sa.Text,
        verdict=sa.Text,
        referenced=sa.Boolean,
        alarm_rate=sa.Double,
        answer=sa.Text,
        history=sa.Text,
        cells=sa.Text,
        form=sa.Text,
        spectrum=sa.LargeBinary,
    )
    indexes = {name: [name] for name in ("spelling", "instrument", "verdict", "referenced")}
    indexes |= {"time": [], "chart": ["version", "instrument", "referenced"]}
    for name, leading in indexes.items():
        columns = ["model", *leading, "measured", "number"]
        op.create_index(f"vicinal_results_by_{name}", "vicinal_results", columns)
    series = {"version": sa.Integer, "instrument": sa.Text}
    kinds = series | {"verdict": sa.Text, "referenced": sa.Boolean}
    _create("tallies", tuple(kinds), **kinds, n=sa.BigInteger)
    _create("forms", ("digest",), digest=sa.Text, text=sa.Text)
    _create("receipts", ("digest",), digest=sa.Text, measured=sa.DateTime)
    scores = {"measured": sa.DateTime, "scores": sa.Text}
    _create("evaluations", ("number",), number=sa.BigInteger, **series, **scores)
