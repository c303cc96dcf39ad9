"""What several kinds of task have in common."""
