"""The task interface: per-item outcomes and the metrics over them."""
