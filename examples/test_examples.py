from pathlib import Path

import pytest

from wordbench.testing import embedder_checks, task_checks

HERE = Path(__file__).parent
CHECKS = [
    *embedder_checks(f"{HERE}/textbook_glove.py:TextbookGlove:dim=10,epochs=2"),
    *task_checks(f"{HERE}/scale.py:Scale:{HERE}/numbers.csv"),
]


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.name)
def test_conforms(check):
    check()
