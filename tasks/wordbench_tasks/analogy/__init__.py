"""Word analogies: a is to b as c is to what?"""

from wordbench_tasks.analogy.task import Analogy

__all__ = ["Analogy"]
