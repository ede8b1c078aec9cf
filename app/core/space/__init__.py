"""The space in which samples are compared: projected, weighted and indexed."""
