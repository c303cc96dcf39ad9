"""Text classification on frozen vectors."""

from wordbench_tasks.classification.task import Classification

__all__ = ["Classification"]
