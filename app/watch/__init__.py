"""A folder of arriving files, each of which is answered once."""
