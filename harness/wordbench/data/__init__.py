"""Data sets: the catalogue, downloads and users' own files."""
