"""A model: its samples, a calibration for each target and a correction for each instrument."""
