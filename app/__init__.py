"""Vicinal predicts a concentration, class or price from the most similar known samples."""

__version__ = "1.0.0"
