"""One file a format. Each loads, with its library, when a file first needs it."""
