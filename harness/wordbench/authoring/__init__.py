"""Help for plugin authors: templates and conformance checks."""
