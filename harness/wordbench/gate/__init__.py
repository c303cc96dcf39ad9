"""Two sets of results side by side: `compare` describes the difference, and `check` passes or fails it."""
