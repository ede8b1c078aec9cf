"""Which substance a spectrum is of: library search, class models and mixtures."""
