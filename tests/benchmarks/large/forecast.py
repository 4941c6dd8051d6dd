import numpy as np
import pandas as pd
from scipy import signal

from tests.benchmarks.large import Case


def seasonal(**options):
    def make(points):
        noise = signal.lfilter([1, 0.4], [1, -0.6], np.random.default_rng(0).normal(size=points))
        x = 100 + np.linspace(0, 30, points) + 5 * np.sin(np.arange(points) * np.pi / 6) + noise
        return pd.DataFrame({"x": x}), {"column": "x", "horizon": 12} | options

    return make


CASES = [
    Case("gm11", 100, "points", seasonal(variant="metabolic")),
    Case("markov_chain", 100_000, "points", seasonal(state_count=5)),
    Case("exponential_smoothing", 1_000, "points", seasonal(period=12), variant="ets"),
    Case("exponential_smoothing", 10_000, "points", seasonal(family="brown", brown_order=3), variant="brown"),
    Case("arima", 1_000, "points", seasonal(period=12)),
    Case("neural_forecast", 1_000, "points", seasonal(period=12)),
]
