"""The lasso, SSE/(2n) + λΣ|b| on z-scored terms, and the choice of λ by cross-validation."""

import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lars_path

from mmdesk.core.regression.basis import Scaling, standardized
from mmdesk.core.regression.ridge import LinearFit
from mmdesk.engine.progress import SILENT, Progress

_MOST_FOLDS = 10
_ROUNDING = 1e-11


@dataclass(frozen=True)
class LassoPath:
    scaling: Scaling
    mean: float
    slopes: np.ndarray
    """A column for each penalty."""

    def fit(self, index: int) -> LinearFit:
        return LinearFit(self.scaling, self.mean, self.slopes[:, index])


@dataclass(frozen=True)
class LassoErrors:
    mean_squares: np.ndarray
    standard_errors: np.ndarray
    folds: int

    def choices(self, count: int) -> dict[str, int]:
        """What each rule picks among the first `count` penalties, which descend."""
        errors = self.mean_squares[:count]
        least = int(errors.argmin())
        within = errors <= errors[least] + self.standard_errors[least]
        return {"min": least, "one_standard_error": int(within.argmax())}


def lasso_penalties(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """From the least penalty that zeroes every term down to a thousandth of it."""
    largest = np.abs((y - y.mean()) @ standardized(x)[0]).max() / len(y)
    return max(largest, 1e-12 * y.std()) * np.logspace(0, -3, 100)


def fit_lasso(x: np.ndarray, y: np.ndarray, penalties: np.ndarray) -> LassoPath:
    z, scaling = standardized(x)
    unit = y.std() or 1.0
    slopes = _solve(*_with_few_rows(z, (y - y.mean()) / unit), penalties / unit)
    return LassoPath(scaling, float(y.mean()), slopes * unit)


def cross_validate_lasso(
    x: np.ndarray, y: np.ndarray, penalties: np.ndarray, progress: Progress = SILENT
) -> LassoErrors:
    """Rows are dealt to the folds in turn, so a sorted table is safe."""
    count = min(_MOST_FOLDS, len(y))
    folds = np.arange(len(y)) % count
    errors = np.empty((count, len(penalties)))
    for fold in progress.each(range(count)):
        tested = folds == fold
        path = fit_lasso(x[~tested], y[~tested], penalties)
        predicted = path.mean + path.scaling(x[tested]) @ path.slopes
        errors[fold] = np.mean((predicted - y[tested, None]) ** 2, axis=0)
    spread = (errors / y.var()).std(axis=0, ddof=1) * y.var()
    return LassoErrors(np.average(errors, axis=0, weights=np.bincount(folds)), spread / np.sqrt(count), count)


def near_duplicates(x: np.ndarray, first: np.ndarray, second: np.ndarray, above: float) -> list[tuple[int, int, float]]:
    """Pairs of a column in `first` and one in `second` with their correlation, the strongest first."""
    z, _ = standardized(x)
    correlations = z[:, first].T @ z[:, second] / len(z)
    pairs = [(int(first[i]), int(second[j]), correlations[i, j]) for i, j in np.argwhere(np.abs(correlations) > above)]
    return sorted(pairs, key=lambda pair: -abs(pair[2]))


def _with_few_rows(z: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A problem with the same means of squares and products, and so the same solutions."""
    n, terms = z.shape
    if n <= 20 * terms:
        return z, y
    products = np.block([[z.T @ z, (y @ z)[:, None]], [y @ z, y @ y]])
    eigenvalues, vectors = np.linalg.eigh(products * (terms + 1) / n)
    root = (vectors * np.sqrt(np.maximum(eigenvalues, 0))).T
    return root[:, :-1].copy(), root[:, -1].copy()


def _solve(z: np.ndarray, y: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """Least angle regression is exact and quick, but stumbles on ties, so every answer is checked and mended.

    Coordinate descent would take minutes on strongly correlated terms, such as the wavelengths of a spectrum.
    """
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore", ConvergenceWarning)
        knots, _, corners = lars_path(z, y, method="lasso", alpha_min=penalties.min() / 2, max_iter=20 * min(z.shape))
        slopes = np.nan_to_num([np.interp(-penalties, -knots, corner) for corner in corners])
        slopes[np.abs(slopes) < _ROUNDING] = 0
        pulls = z.T @ (y[:, None] - z @ slopes) / len(y)
        violations = np.where(slopes == 0, np.abs(pulls) - penalties, np.abs(pulls - penalties * np.sign(slopes)))
    for index in np.flatnonzero(~(violations.max(axis=0) <= _ROUNDING)).tolist():
        start = slopes[:, index - 1] if index else np.zeros(len(slopes))
        slopes[:, index] = _by_active_set(z, y, penalties[index], start)
    return slopes


def _by_active_set(z: np.ndarray, y: np.ndarray, penalty: float, start: np.ndarray) -> np.ndarray:
    """Solves for the present signs, drops a term whose slope would cross zero, and else admits the neediest."""
    n = len(y)
    slopes, signs = start.copy(), np.sign(start)
    for _ in range(100 + 20 * min(z.shape)):
        active = np.flatnonzero(signs)
        columns = z[:, active]
        descent = columns.T @ (y - columns @ slopes[active]) / n - penalty * signs[active]
        step = np.linalg.solve(columns.T @ columns / n + 1e-13 * np.eye(len(active)), descent)
        crossing = np.flatnonzero((slopes[active] + step) * signs[active] < 0)
        if len(crossing):
            shares = -slopes[active[crossing]] / step[crossing]
            slopes[active] += shares.min() * step
            dropped = active[crossing[shares.argmin()]]
            slopes[dropped] = signs[dropped] = 0
            continue
        slopes[active] += step
        pulls = np.where(signs == 0, (y - z @ slopes) @ z / n, 0)
        neediest = np.abs(pulls).argmax()
        if abs(pulls[neediest]) <= penalty + _ROUNDING:
            break
        signs[neediest] = np.sign(pulls[neediest])
    return np.where(np.abs(slopes) < _ROUNDING, 0, slopes)
