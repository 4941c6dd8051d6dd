"""A small neural network that predicts a series from its own last values."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from threadpoolctl import threadpool_limits

from mmdesk.core.forecast.diagnostics import is_flat
from mmdesk.engine.progress import SILENT, Progress

_NETWORKS = 10


@dataclass(frozen=True)
class NetworkForecast:
    fitted: np.ndarray
    forecast: np.ndarray
    paths: np.ndarray
    """A row for each network, which is fed its own forecasts."""
    center: float
    scale: float


def network_forecast(
    x: np.ndarray, horizon: int, lags: int, hidden_units: int, difference: bool, seed: int, progress: Progress = SILENT
) -> NetworkForecast:
    w = np.diff(x) if difference else x
    center = float(np.median(w) if is_flat(w, x) else w.mean())
    scale = 0.0 if is_flat(w, x) else float(np.ptp(w) * np.std(w / np.ptp(w), ddof=1))
    z = (w - center) / (scale or 1)
    windows = np.lib.stride_tricks.sliding_window_view(z[:-1], lags)
    seeds = np.random.SeedSequence(seed).generate_state(_NETWORKS).tolist()
    # NumPy and SciPy each bring a pool of threads, and in turn every idle one would spin in the other's way.
    with threadpool_limits(1, "blas"):
        networks = [_train(windows, z[lags:], hidden_units, each) for each in progress.each(seeds)]

    one_step = center + scale * np.mean([network.predict(windows) for network in networks], axis=0)
    futures = center + scale * np.array([_feed_back(z[-lags:], horizon, each) for each in [networks, *zip(networks)]])
    if difference:
        one_step, futures = x[lags:-1] + one_step, x[-1] + np.cumsum(futures, axis=1)
    return NetworkForecast(np.r_[np.full(lags + difference, np.nan), one_step], futures[0], futures[1:], center, scale)


def _train(windows: np.ndarray, targets: np.ndarray, hidden_units: int, seed: int) -> MLPRegressor:
    network = MLPRegressor(
        hidden_layer_sizes=(hidden_units,),
        activation="tanh",
        solver="lbfgs",
        alpha=0.1,
        max_iter=200,
        random_state=seed,
    )
    with warnings.catch_warnings():
        # Stopping at 200 iterations is part of the method.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return network.fit(windows, targets)


def _feed_back(window: np.ndarray, horizon: int, networks: Sequence[MLPRegressor]) -> np.ndarray:
    """The mean of several networks is itself one network, with all their hidden units side by side."""
    into, out_of = (np.concatenate([each.coefs_[layer] for each in networks], axis=1 - layer) for layer in (0, 1))
    thresholds, offsets = (np.concatenate([each.intercepts_[layer] for each in networks]) for layer in (0, 1))
    path = np.r_[window, np.empty(horizon)]
    for step in range(horizon):
        hidden = np.tanh(path[step : step + len(window)] @ into + thresholds)
        path[step + len(window)] = (hidden @ out_of[:, 0] + offsets.sum()) / len(networks)
    return path[len(window) :]
