"""From a configuration to records."""
