"""One declaration per data set, in one TOML file per kind of task."""
