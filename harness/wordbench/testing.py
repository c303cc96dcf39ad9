"""The conformance suite as test cases.

@pytest.mark.parametrize("check", embedder_checks(MyEmbedder()), ids=str)
def test_conforms(check):
    check()
"""

from wordbench.authoring.checks import Check, Nonconformance
from wordbench.authoring.conformance import embedder_checks, task_checks

__all__ = ["Check", "Nonconformance", "embedder_checks", "task_checks"]
