"""Vector files: reading, writing and looking inside."""
