"""Numerical routines on plain arrays. Most take a leading batch axis, to spare Python loops."""
