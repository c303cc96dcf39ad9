"""Jobs on a Dask cluster whose workers share no disk with this machine."""

from wordbench.runner.cluster.client import perform_on_cluster

__all__ = ["perform_on_cluster"]
