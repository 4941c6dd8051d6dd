"""Newton's method for a log likelihood."""

from collections.abc import Callable

import numpy as np

from mmdesk.engine.progress import SILENT, Progress


def maximize(
    objective: Callable[[np.ndarray], float],
    derivatives: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]],
    start: np.ndarray,
    progress: Progress = SILENT,
    most_steps: int = 200,
) -> tuple[np.ndarray, bool]:
    """The best point, and whether it settled. `derivatives` gives the gradient and the information matrix."""
    point, value = start, objective(start)
    for done in range(most_steps):
        progress.report(done / (done + 5))
        gradient, information = derivatives(point)
        step = np.linalg.lstsq(information, gradient, rcond=1e-15)[0]
        promise = gradient @ step
        if promise < 1e-14:
            return point + step, True
        rounding = 1e-12 * (1 + abs(value))
        for length in 0.5 ** np.arange(40):
            reached = objective(point + length * step)
            if reached >= value + 0.1 * length * promise - rounding:
                break
        else:
            return point, bool(promise < 1e-6)
        point, value = point + length * step, reached
    return point, bool(promise < 1e-6)
