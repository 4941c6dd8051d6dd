"""Evaluating expressions at many points at once."""

from collections.abc import Sequence

import numpy as np

from mmdesk.formula.expressions import Constant, Expression, Slots, in_order

_CELLS_AT_ONCE = 4_000_000


class Program:
    """Call it with one row per variable and one column per point.

    The answer has the rows of each expression in turn, and NaN wherever a value is undefined or infinite.
    """

    def __init__(self, results: Sequence[Expression]) -> None:
        steps = in_order(results)
        place = {step: number for number, step in enumerate(steps)}
        self._known = [step.values[:, None] if isinstance(step, Constant) else np.empty(0) for step in steps]
        self._steps = [
            (place[step], step.compute, [place[each] for each in step.inputs])
            for step in steps
            if not isinstance(step, Constant)
        ]
        ends = np.cumsum([result.size for result in results], dtype=int).tolist()
        self._results = [
            (slice(end - result.size, end), place[result]) for result, end in zip(results, ends, strict=True)
        ]
        self.size = ends[-1] if ends else 0
        self.cost = sum(step.size for step in steps if not isinstance(step, Constant))
        """How many numbers are worked out for one point."""
        read = [step.slots for step in steps if isinstance(step, Slots)]
        self.slots = np.unique(np.concatenate(read)) if read else np.empty(0, dtype=int)
        """The variables that it reads."""

    def __call__(self, points: np.ndarray) -> np.ndarray:
        count = points.shape[1]
        answer = np.empty((self.size, count))
        batch = max(1, _CELLS_AT_ONCE // max(1, self.cost))
        with np.errstate(all="ignore"):
            for first in range(0, count, batch):
                self._fill(answer[:, first : first + batch], points[:, first : first + batch])
        answer[np.isinf(answer)] = np.nan
        return answer

    def _fill(self, answer: np.ndarray, points: np.ndarray) -> None:
        values = self._known.copy()
        for place, compute, inputs in self._steps:
            values[place] = compute(points, *[values[each] for each in inputs])
        for rows, place in self._results:
            answer[rows] = values[place]
