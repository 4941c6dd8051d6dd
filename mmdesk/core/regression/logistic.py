"""Logistic regression for two or more classes. Class 0 is the reference."""

from dataclasses import dataclass
from itertools import combinations, combinations_with_replacement

import numpy as np
from scipy import optimize, special

from mmdesk.core.regression.basis import Basis, standardized
from mmdesk.core.regression.inference import Estimates
from mmdesk.core.regression.newton import maximize
from mmdesk.core.statistics.hypothesis import HypothesisTest, chi_square_test
from mmdesk.engine.progress import SILENT, Progress


@dataclass(frozen=True)
class Descent:
    rate: float
    losses: np.ndarray


@dataclass(frozen=True)
class LogisticFit:
    basis: Basis
    weights: np.ndarray
    """A row for each class but the reference."""
    equations: list[Estimates]
    log_likelihood: float
    class_counts: np.ndarray
    converged: bool
    descent: Descent | None

    def probabilities(self, x: np.ndarray) -> np.ndarray:
        """A column for each class."""
        return np.exp(_log_probabilities(self.basis.at(x), self.weights)).T

    @property
    def null_log_likelihood(self) -> float:
        return float(self.class_counts @ np.log(self.class_counts / self.class_counts.sum()))

    @property
    def aic(self) -> float:
        return 2 * self.weights.size - 2 * self.log_likelihood

    @property
    def likelihood_ratio(self) -> HypothesisTest:
        return chi_square_test(2 * (self.log_likelihood - self.null_log_likelihood), self.weights[:, 1:].size)

    @property
    def mcfadden_r_squared(self) -> float:
        return 1 - self.log_likelihood / self.null_log_likelihood

    @property
    def cox_snell_r_squared(self) -> float:
        with np.errstate(over="ignore"):
            return float(-np.expm1(2 * (self.null_log_likelihood - self.log_likelihood) / self.class_counts.sum()))

    @property
    def nagelkerke_r_squared(self) -> float:
        return self.cox_snell_r_squared / float(-np.expm1(2 * self.null_log_likelihood / self.class_counts.sum()))


def fit_logistic(x: np.ndarray, classes: np.ndarray, progress: Progress = SILENT) -> LogisticFit:
    basis = Basis.of(x)
    model = _Likelihood(basis.columns, classes)
    return _finish(basis, model, *maximize(model.value, model.derivatives, model.origin, progress))


def fit_firth(x: np.ndarray, classes: np.ndarray, progress: Progress = SILENT) -> LogisticFit:
    """Maximizes ln L + ½ ln|I|, which has a maximum even when the classes are separated."""
    basis = Basis.of(x)
    model = _Likelihood(basis.columns, classes)
    near, _ = maximize(model.penalized_value, model.penalized_derivatives, model.origin, progress.part(0, 0.7), 40)
    # Scoring ignores the penalty's curvature and ends slowly, so BFGS finishes, in units of standard errors.
    eigenvalues, vectors = np.linalg.eigh(model.derivatives(near)[1])
    axes = vectors / np.sqrt(np.maximum(eigenvalues, 1e-15 * eigenvalues[-1]))

    def loss(offset: np.ndarray) -> tuple[float, np.ndarray]:
        progress.report(0.8)
        point = near + axes @ offset
        return -model.penalized_value(point), -model.penalized_derivatives(point)[0] @ axes

    best = optimize.minimize(loss, model.origin, jac=True, method="BFGS", options={"gtol": 1e-7})
    return _finish(basis, model, near + axes @ best.x, bool(np.abs(best.jac).max() < 1e-3))


def fit_by_descent(
    x: np.ndarray, classes: np.ndarray, rate: float | None, most_steps: int, progress: Progress = SILENT
) -> LogisticFit:
    """Full-batch gradient descent from zero on z-scored terms. The automatic rate never raises the loss."""
    n = len(x)
    z = np.column_stack([np.ones(n), standardized(x)[0]])
    model = _Likelihood(z, classes)
    if rate is None:
        rate = (4 if classes.max() == 1 else 2) / float(np.linalg.eigvalsh(z.T @ z / n)[-1])
    point, losses = model.origin, []
    for done in range(most_steps + 1):
        progress.report(done / most_steps)
        logs = _log_probabilities(z, point)
        losses.append(-np.vdot(logs, model.outcomes) / n)
        gradient = ((np.exp(logs[1:]) - model.outcomes[1:]) @ z).ravel() / n
        converged = bool(np.abs(gradient).max() < 1e-8)
        if converged or done == most_steps:
            break
        point = point - rate * gradient
    basis = Basis.of(x)
    weights = point.reshape(-1, z.shape[1]) @ (z.T @ basis.columns)
    return _finish(basis, _Likelihood(basis.columns, classes), weights, converged, Descent(rate, np.array(losses)))


def hosmer_lemeshow(probabilities: np.ndarray, events: np.ndarray) -> HypothesisTest | None:
    """Groups are cut at the deciles and closed on the right. Ties make fewer than ten."""
    rounded = probabilities.round(13)
    cuts = np.unique(np.quantile(rounded, np.linspace(0, 1, 11)))[1:-1]
    _, groups, sizes = np.unique(np.searchsorted(cuts, rounded), return_inverse=True, return_counts=True)
    if len(sizes) < 3:
        return None
    observed, expected = np.bincount(groups, events), np.bincount(groups, probabilities)
    variances = np.maximum(expected * (1 - expected / sizes), 1e-12)
    return chi_square_test(np.sum((observed - expected) ** 2 / variances), len(sizes) - 2)


def class_borders(scores: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The segments within a rectangle where two classes tie for the highest score, b₀ + b₁x + b₂y."""
    on_unit_square = np.column_stack([scores[:, 0] + scores[:, 1:] @ low, scores[:, 1:] * (high - low)])
    sides = np.array([[0, 1, 0], [0, 0, 1], [1, -1, 0], [1, 0, -1]])
    segments = []
    for first, second in combinations(range(len(scores)), 2):
        gap = on_unit_square[first] - on_unit_square[second]
        if not gap[1:].any():
            continue
        start, along = -gap[0] * gap[1:] / (gap[1:] @ gap[1:]), np.array([-gap[2], gap[1]])
        # Each limit is a linear function that must not be negative: inside the square, and ahead of the other classes.
        limits = np.vstack([sides, on_unit_square[first] - np.delete(on_unit_square, [first, second], axis=0)])
        with np.errstate(all="ignore"):
            rates = limits[:, 1:] @ along + 0.0
            crossings = -(limits[:, 0] + limits[:, 1:] @ start) / rates
        ends = np.array([crossings[rates >= 0].max(), crossings[rates < 0].min()])
        if ends[0] < ends[1]:
            segments.append(low + (start + np.outer(ends, along)) * (high - low))
    return np.array(segments)


def _log_probabilities(z: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A row for each class."""
    scores = np.vstack([np.zeros(len(z)), weights.reshape(-1, z.shape[1]) @ z.T])
    return special.log_softmax(scores, axis=0)


class _Likelihood:
    """A point is the weights of all equations, end to end."""

    def __init__(self, z: np.ndarray, classes: np.ndarray) -> None:
        self.z = z
        self.outcomes = (np.arange(classes.max() + 1)[:, None] == classes).astype(float)
        width = z.shape[1]
        self.parts = [slice(index * width, (index + 1) * width) for index in range(classes.max())]
        self.origin = np.zeros(len(self.parts) * width)

    def value(self, point: np.ndarray) -> float:
        return float(np.vdot(_log_probabilities(self.z, point), self.outcomes))

    def derivatives(self, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        p = np.exp(_log_probabilities(self.z, point)[1:])
        information = np.empty((point.size, point.size))
        for j, k in combinations_with_replacement(range(len(p)), 2):
            block = (self.z.T * (p[j] * ((j == k) - p[k]))) @ self.z
            information[self.parts[j], self.parts[k]] = information[self.parts[k], self.parts[j]] = block
        return ((self.outcomes[1:] - p) @ self.z).ravel(), information

    def penalized_value(self, point: np.ndarray) -> float:
        return self.value(point) + 0.5 * max(np.linalg.slogdet(self.derivatives(point)[1])[1], -1e12)

    def penalized_derivatives(self, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For a row with W = diag(p) - pp' and M = z'I⁻¹z, the derivative of ln|I| is W(diag M - 2Mp)."""
        gradient, information = self.derivatives(point)
        inverse = np.linalg.pinv(information, hermitian=True)
        p = np.exp(_log_probabilities(self.z, point)[1:])
        pulls = np.zeros_like(p)
        for j, k in np.ndindex(len(p), len(p)):
            m = np.einsum("ij,ij->i", self.z @ inverse[self.parts[j], self.parts[k]], self.z)
            pulls[j] += m * ((j == k) - 2 * p[k])
        adjustment = p * (pulls - np.sum(p * pulls, axis=0))
        return gradient + 0.5 * (adjustment @ self.z).ravel(), information


def _finish(
    basis: Basis, model: _Likelihood, point: np.ndarray, converged: bool, descent: Descent | None = None
) -> LogisticFit:
    point = point.ravel()
    information = model.derivatives(point)[1]
    covariance = np.linalg.pinv(information, hermitian=True) if converged else np.full_like(information, np.nan)
    equations = [
        Estimates(basis.to_original @ point[part], basis.errors(covariance[part, part])) for part in model.parts
    ]
    weights = point.reshape(len(equations), -1)
    return LogisticFit(basis, weights, equations, model.value(point), model.outcomes.sum(axis=1), converged, descent)
