"""Do intrinsic scores predict extrinsic ones? Their rank correlations across a board's embedders, and a verdict."""

from typing import Any

from wordbench.report.board import Board
from wordbench.stats.correlation import Correlation

COLUMNS = ["intrinsic", "extrinsic", "spearman", "low", "high", "embedders", "reason"]
ALL = "(all)"


class Prediction:
    """Each intrinsic task against each extrinsic one. `ALL`, first on both sides, is that side's overall score."""

    def __init__(self, board: Board) -> None:
        self._sides = intrinsic, extrinsic = _side(board, False), _side(board, True)
        self.pairs: dict[str, dict[str, Correlation]] = {
            name: {other: board.analysis.correlation(tasks, others) for other, others in extrinsic.items()}
            for name, tasks in (intrinsic.items() if extrinsic else ())
        }

    @property
    def overall(self) -> Correlation | None:
        """None where the board lacks one of the two sorts of task."""
        return next((pair for row in self.pairs.values() for pair in row.values()), None)

    @property
    def verdict(self) -> str:
        if self.overall is None:
            lacking, example = ("extrinsic", "sst2") if self._sides[0] else ("intrinsic", "wordsim353")
            return f"No answer: there is no ranked {lacking} task here. Score the embedders on one, such as {example}."
        rho, low, high, count, reason = self.overall
        if rho is None or low is None or high is None:
            return f"No answer: {reason}."
        if low > 0:
            answer = "Yes: embedders that rank higher on intrinsic tasks tend to rank higher on extrinsic ones."
        elif high < 0:
            answer = "No: embedders that rank higher on intrinsic tasks tend to rank lower on extrinsic ones."
        else:
            answer = "These embedders cannot tell, because the interval includes zero."
        return (
            f"{answer} Across {count} embedders, Spearman's correlation is {rho:z.2f} (95%: {low:z.2f} to {high:z.2f})."
        )

    def rows(self) -> list[list[Any]]:
        return [[name, other, *pair] for name, row in self.pairs.items() for other, pair in row.items()]


def _side(board: Board, extrinsic: bool) -> dict[str, list[str]]:
    names = [task.name for task in board.tasks if task.info.ranked and task.info.extrinsic == extrinsic]
    return ({ALL: names} if len(names) > 1 else {}) | {name: [name] for name in names}
