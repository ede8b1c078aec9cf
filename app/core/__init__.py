"""The engine: numpy and pydantic, with no knowledge of HTTP or files."""
