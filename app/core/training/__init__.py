"""Fitting recipes to samples: tuning, validation and the search for a recipe."""
