"""Text to token ids, and token ids to counts."""
