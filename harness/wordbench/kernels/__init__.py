"""Tools for compiled kernels, for plugin authors as for the built-ins. Importing this imports numba."""

from wordbench.kernels import lanes
from wordbench.kernels.jit import inline, kernel

__all__ = ["inline", "kernel", "lanes"]
