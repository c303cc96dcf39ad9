"""What several embedders use. Vector tricks live here, below the formulas."""
