"""Vector files: reading and writing."""
