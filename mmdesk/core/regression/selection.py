"""Forward, backward and stepwise selection of whole features by the partial F test."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mmdesk.core.regression.basis import remainder, standardized, triangle
from mmdesk.core.statistics.hypothesis import HypothesisTest, f_test
from mmdesk.engine.progress import SILENT, Progress

_NEGLIGIBLE = 1e-9
"""As a length, among columns of length 1."""


@dataclass(frozen=True)
class SelectionStep:
    action: Literal["enter", "remove"]
    feature: int
    test: HypothesisTest
    r_squared: float
    """After the step."""


@dataclass(frozen=True)
class Selection:
    features: list[int]
    steps: list[SelectionStep]


def select_features(
    x: np.ndarray,
    y: np.ndarray,
    owners: np.ndarray,
    method: str,
    p_enter: float,
    p_remove: float,
    *,
    intercept: bool = True,
    progress: Progress = SILENT,
) -> Selection:
    """`owners` numbers the feature that each column of x belongs to."""
    z, _ = standardized(np.column_stack([x, y]), centered=intercept)
    search = _Search(triangle(z) / np.sqrt(len(y)), owners, len(y) - intercept)
    chosen = list(search.members) if method == "backward" else []
    steps: list[SelectionStep] = []
    visited = set()
    while frozenset(chosen) not in visited:
        visited.add(frozenset(chosen))
        progress.report(min(1, len(steps) / max(1, len(search.members))))
        if method != "backward" and (step := search.best_entry(chosen)) and step.test.p_value < p_enter:
            chosen.append(step.feature)
            steps.append(step)
        while method != "forward" and (step := search.best_removal(chosen)) and step.test.p_value > p_remove:
            progress.report(min(1, len(steps) / len(search.members)))
            chosen.remove(step.feature)
            steps.append(step)
    return Selection(sorted(chosen), steps)


class _Search:
    """Works on the triangle of the data, so a step costs the same for any number of rows."""

    def __init__(self, columns: np.ndarray, owners: np.ndarray, df_total: int) -> None:
        self.x, self.y = columns[:, :-1], columns[:, -1]
        self.members = {int(feature): np.flatnonzero(owners == feature) for feature in np.unique(owners)}
        self.df_total = df_total

    def best_entry(self, chosen: Sequence[int]) -> SelectionStep | None:
        spanned, _ = np.linalg.qr(self.x[:, self._columns(chosen)])
        rest, residuals = remainder(self.x, spanned), remainder(self.y, spanned)
        if np.linalg.norm(residuals) < _NEGLIGIBLE:
            return None
        steps = []
        for feature, columns in self.members.items():
            df_residual = self.df_total - spanned.shape[1] - len(columns)
            directions, lengths, _ = np.linalg.svd(rest[:, columns], full_matrices=False)
            if feature not in chosen and df_residual > 0 and lengths.min() > _NEGLIGIBLE:
                gain = np.sum((directions.T @ residuals) ** 2)
                sse = np.sum(remainder(residuals, directions) ** 2)
                steps.append(SelectionStep("enter", feature, _partial_f(gain, sse, len(columns), df_residual), 1 - sse))
        # With many rows several p values underflow to 0, and the better fit decides among those.
        return min(steps, key=lambda step: (step.test.p_value, -step.r_squared), default=None)

    def best_removal(self, chosen: Sequence[int]) -> SelectionStep | None:
        columns = self._columns(chosen)
        spanned, r = np.linalg.qr(self.x[:, columns])
        inverse, weights = np.linalg.inv(r), spanned.T @ self.y
        sse = np.sum(remainder(self.y, spanned) ** 2)
        steps = []
        for feature in chosen:
            own, _ = np.linalg.qr(inverse[np.isin(columns, self.members[feature])].T)
            loss = np.sum((own.T @ weights) ** 2)
            test = _partial_f(loss, sse, own.shape[1], self.df_total - len(columns))
            steps.append(SelectionStep("remove", feature, test, 1 - sse - loss))
        return max(steps, key=lambda step: step.test.p_value, default=None)

    def _columns(self, chosen: Sequence[int]) -> list[int]:
        return [int(column) for feature in chosen for column in self.members[feature]]


def _partial_f(change: float, sse: float, df: int, df_residual: int) -> HypothesisTest:
    return f_test(change / df / (max(sse, _NEGLIGIBLE**2) / df_residual), df, df_residual)
