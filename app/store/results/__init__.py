"""Recorded answers, their samples and the laboratory's values, in SQLite or PostgreSQL.

`owners`, `records` and `samples` are light. The rest imports SQLAlchemy, so import it on first use.
"""
