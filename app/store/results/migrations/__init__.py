"""Alembic's migrations. `database.py` runs them at the first use of a database."""
