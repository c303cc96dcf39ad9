"""What every stage shares: errors, parameters, plugins, files and the cache."""
