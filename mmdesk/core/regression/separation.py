"""Linear programs that tell when a likelihood rises forever along some direction, and so has no maximum."""

from collections.abc import Callable

import numpy as np
from scipy import linalg, optimize

from mmdesk.core.regression.basis import standardized, triangle
from mmdesk.engine.progress import SILENT, Progress

_RAISED = 1e-6
_LOWERED = -1e-8


def separating_terms(x: np.ndarray, classes: np.ndarray, progress: Progress = SILENT) -> np.ndarray:
    """The terms in a direction that lowers no row's margin over another class and raises one. Mostly none."""
    z = _with_constant(x)
    count = classes.max() + 1
    own = np.eye(count)[classes]

    def margins(direction: np.ndarray) -> np.ndarray:
        scores = z @ np.column_stack([np.zeros(z.shape[1]), direction.reshape(count - 1, -1).T])
        return (scores[np.arange(len(z)), classes, None] - scores).ravel()

    def constraints(indices: np.ndarray) -> np.ndarray:
        rows, rivals = np.divmod(indices, count)
        signs = (own[rows] - np.eye(count)[rivals])[:, 1:]
        return (signs[:, :, None] * z[rows, None, :]).reshape(len(indices), -1)

    direction = _rising_direction(((count * own - 1)[:, 1:].T @ z).ravel(), margins, constraints, progress)
    return np.abs(direction.reshape(count - 1, -1)[:, 1:]).max(axis=0) > _RAISED


def vanishing_terms(x: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The terms in a direction that keeps the mean of every positive row, raises none and lowers a zero row's."""
    z = _with_constant(x)
    free = linalg.null_space(triangle(z[counts > 0]), rcond=1e-11)
    if not free.shape[1]:
        return np.zeros(x.shape[1], dtype=bool)
    falls = -z[counts == 0] @ free
    direction = _rising_direction(falls.sum(axis=0), lambda along: falls @ along, lambda rows: falls[rows], SILENT)
    return np.abs(free @ direction)[1:] > _RAISED


def _with_constant(x: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(x)), standardized(x)[0]])


def _rising_direction(
    total: np.ndarray,
    margins: Callable[[np.ndarray], np.ndarray],
    constraints: Callable[[np.ndarray], np.ndarray],
    progress: Progress,
) -> np.ndarray:
    """Maximizes the sum of the margins while none is negative; zeros if none can be raised.

    Few rows ever bind, so the program starts with none and takes in the most violated until all hold.
    """
    direction = np.sign(total)
    taken = np.empty(0, dtype=int)
    batch = 100 + 4 * len(total)
    while True:
        progress.report(len(taken) / (len(taken) + 3 * batch))
        reached = margins(direction)
        violated = np.setdiff1d(np.flatnonzero(reached < _LOWERED), taken, assume_unique=True)
        if not len(violated):
            return direction * (reached.max(initial=0) > _RAISED)
        taken = np.r_[taken, violated[np.argsort(reached[violated])[:batch]]]
        tight = {"primal_feasibility_tolerance": 1e-9}
        solved = optimize.linprog(-total, -constraints(taken), np.zeros(len(taken)), bounds=(-1, 1), options=tight)
        direction = solved.x if solved.success else np.zeros(len(total))
