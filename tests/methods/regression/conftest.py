import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def frame():
    """Two amounts on unlike scales, one of them a calendar year, and a category."""
    generator = np.random.default_rng(7)
    n = 80
    made = pd.DataFrame({"size": generator.uniform(1, 9, n), "year": generator.uniform(2000, 2020, n)})
    made["kind"] = ["a", "b", "c", "b"] * (n // 4)
    signal = 0.3 * made["size"] - 0.06 * (made["year"] - 2010) + 0.6 * (made["kind"] == "c") - 1
    made["y"] = signal + generator.normal(0, 0.5, n)
    made["event"] = (signal + generator.logistic(size=n) > 0.5).astype(int)
    made["grade"] = np.digitize(signal + generator.logistic(size=n), [0, 1.2])
    made["time"] = generator.uniform(1, 3, n)
    made["count"] = generator.poisson(made["time"] * np.exp(signal) * generator.gamma(2, 0.5, n))
    return made


@pytest.fixture
def terms(frame):
    return frame[["size", "year"]].assign(b=frame["kind"] == "b", c=frame["kind"] == "c").to_numpy(float)


@pytest.fixture
def cement():
    """Hald's cement data (Woods, Steinour and Starke, 1932)."""
    return {
        "x1": [7, 1, 11, 11, 7, 11, 3, 1, 2, 21, 1, 11, 10],
        "x2": [26, 29, 56, 31, 52, 55, 71, 31, 54, 47, 40, 66, 68],
        "x3": [6, 15, 8, 8, 6, 9, 17, 22, 18, 4, 23, 9, 8],
        "x4": [60, 52, 20, 47, 33, 22, 6, 44, 22, 26, 34, 12, 12],
        "y": [78.5, 74.3, 104.3, 87.6, 95.9, 109.2, 102.7, 72.5, 93.1, 115.9, 83.8, 113.3, 109.4],
    }
