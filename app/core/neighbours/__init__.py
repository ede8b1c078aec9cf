"""Distances, and the exact search for the nearest training samples."""
