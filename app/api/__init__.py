"""HTTP: a thin transport over the service."""
