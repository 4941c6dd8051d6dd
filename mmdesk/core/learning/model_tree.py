"""A tree with a least-squares fit in each leaf."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from mmdesk.core.learning.cart import split_on
from mmdesk.core.learning.data import Dataset, Encoder, Features, Scale
from mmdesk.core.learning.linear import LinearFit
from mmdesk.core.learning.model import Learner, Predicted
from mmdesk.core.learning.tree import TreeModel, TreeNode

_CHUNK_CELLS = 500_000


@dataclass(frozen=True)
class ModelTree(Learner):
    max_depth: int
    min_leaf: int | None

    def fit(self, data: Dataset) -> "PiecewiseLinear":
        every = Encoder.of(data.features).terms
        first_levels = {term.feature: term for term in reversed(every) if term.level is not None}
        terms = [term for term in every if term is not first_levels.get(term.feature)]
        min_leaf = self.min_leaf or max(10, 3 * (len(terms) + 1))
        # The level that the equations leave out can still be split off from the rest.
        splitter = Encoder([*terms, *first_levels.values()])
        scale = Scale.of(data.target)
        grower = _Grower(data, splitter, splitter.encode(data.features), Encoder(terms), scale, min_leaf)
        root = grower.grow(np.arange(len(data)), self.max_depth)
        return PiecewiseLinear(replace(self, min_leaf=min_leaf), root)

    def grid(self, data: Dataset) -> list[Learner]:
        return [replace(self, max_depth=depth) for depth in (1, 2, 3)]


class PiecewiseLinear(TreeModel):
    def predict(self, features: Features) -> Predicted:
        values = np.empty(len(features))
        for leaf, rows, _ in self.root.route(features.cells):
            assert leaf.equation is not None
            unscaled = Encoder([replace(term, scale=Scale()) for term in leaf.equation.terms])
            values[rows] = leaf.equation.intercept + unscaled.encode(features.take(rows)) @ leaf.equation.coefficients
        return Predicted(values)


@dataclass(frozen=True)
class _Grower:
    data: Dataset
    splitter: Encoder
    columns: np.ndarray
    encoder: Encoder
    scale: Scale
    min_leaf: int

    def grow(self, rows: np.ndarray, depth_left: int) -> TreeNode:
        n, p = len(rows), len(self.encoder.terms)
        line, residuals = self._fit(rows)
        before = float(residuals @ residuals)
        equation = self.encoder.equation(line.intercept, line.weights, self.scale)
        rmse = math.sqrt(before / n) * self.scale.spread
        leaf = TreeNode(n, float(self.data.target[rows].mean()), rmse=rmse, equation=equation)
        if depth_left == 0 or n < 2 * self.min_leaf or before <= 1e-12 * (len(self.data) - 1):
            return leaf
        worthwhile = before * n ** (-(p + 3) / n)  # The SSE below which a cut passes the BIC.
        cut = self._best_cut(rows, residuals, worthwhile)
        if cut is None:
            return leaf
        index, is_low = cut
        after = sum(np.sum(self._fit(side)[1] ** 2) for side in (rows[is_low], rows[~is_low]))
        if after >= worthwhile:
            return leaf
        low, high = self.grow(rows[is_low], depth_left - 1), self.grow(rows[~is_low], depth_left - 1)
        term = self.splitter.terms[index]
        return split_on(term, self.data.features.cells[rows, term.feature], is_low, leaf, low, high)

    def _fit(self, rows: np.ndarray) -> tuple[LinearFit, np.ndarray]:
        x, y = self.columns[rows, : len(self.encoder.terms)], self.scale.apply(self.data.target[rows])
        line = LinearFit.of(x, y)
        return line, y - line.at(x)

    def _best_cut(self, rows: np.ndarray, residuals: np.ndarray, worthwhile: float) -> tuple[int, np.ndarray] | None:
        """Fitting the node's residuals gives the same errors as fitting the target, with less cancellation."""
        x = self.columns[rows, : len(self.encoder.terms)]
        augmented = np.column_stack([np.ones(len(rows)), x - x.mean(axis=0), residuals])
        margin = 1e-10 * float(residuals @ residuals)
        best, least = None, np.inf
        for index, column in enumerate(self.columns[rows].T):
            order = np.argsort(column, kind="stable")
            sizes = np.flatnonzero(np.diff(column[order]) > 0) + 1
            sizes = sizes[(sizes >= self.min_leaf) & (sizes <= len(rows) - self.min_leaf)]
            if not len(sizes):
                continue
            sizes, errors = _promising_cuts(augmented[order], sizes, min(least, worthwhile), slack=1e3 * margin)
            if len(sizes) and errors.min() < least - margin:
                least = errors.min()
                best = index, column < column[order[sizes[np.argmax(errors <= least + margin)]]]
        return best


def _promising_cuts(
    augmented: np.ndarray, sizes: np.ndarray, ceiling: float, slack: float
) -> tuple[np.ndarray, np.ndarray]:
    """Those of the cuts whose total SSE may be the least and under the ceiling, with that SSE.

    A side's SSE never falls as it gains rows. So no cut between two posts beats the left side of the first plus the
    right side of the second, and most stretches need no closer look.
    """
    stride = round(augmented.shape[1] * math.log(len(augmented)) / 2)
    posts = np.unique(np.r_[np.arange(0, len(sizes), max(stride, 1)), len(sizes) - 1])
    left, right = _errors_of_sides(augmented, sizes[posts])
    ceiling = min(ceiling, (left + right).min()) + slack
    is_promising = np.append(np.repeat(left[:-1] + right[1:] <= ceiling, np.diff(posts)), False)
    is_promising[posts] = left + right <= ceiling
    sizes = sizes[is_promising]
    return sizes, np.add(*_errors_of_sides(augmented, sizes)) if len(sizes) else np.empty(0)


def _errors_of_sides(augmented: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from_the_end = _leading_errors(augmented[::-1].copy(), len(augmented) - sizes[::-1])
    return _leading_errors(augmented, sizes), from_the_end[::-1]


def _leading_errors(augmented: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The SSE of fitting the last column from the others, on the first rows, for each of the ascending `sizes`."""
    width = augmented.shape[1]
    step = max(1, _CHUNK_CELLS // width**2)
    stretches = [augmented[start:end] for start, end in pairwise([0, *sizes.tolist()])]
    carried, errors = np.zeros((width, width)), []
    for start in range(0, len(sizes), step):
        running = carried + np.cumsum([rows.T @ rows for rows in stretches[start : start + step]], axis=0)
        carried = running[-1]
        errors.append(_last_pivot(running.transpose(1, 2, 0).copy()))
    return np.concatenate(errors)


def _last_pivot(moments: np.ndarray) -> np.ndarray:
    """Gaussian elimination on a stack of X'X, passing over a column that the earlier ones explain."""
    negligible = 1e-11 * np.einsum("iik->ik", moments)
    for column in range(len(moments) - 1):
        pivot, row = moments[column, column], moments[column, column + 1 :]
        factors = row / np.where(pivot > negligible[column], pivot, np.inf)
        moments[column + 1 :, column + 1 :] -= factors[:, None] * row
    return moments[-1, -1]
