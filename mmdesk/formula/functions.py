"""The arithmetic of the language, on arrays. What is undefined comes out as NaN."""

from collections.abc import Callable

import numpy as np

Operation = Callable[..., np.ndarray]
EQUAL_WITHIN = 1e-9


def _finite(operation: Operation) -> Operation:
    """An infinity must not turn back into a number, as it would in 1/(1/0)."""

    def checked(*operands: np.ndarray) -> np.ndarray:
        result = operation(*operands)
        result[np.isinf(result)] = np.nan
        return result

    return checked


def _decided(answer: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(first) | np.isnan(second), np.nan, answer)


def _round(values: np.ndarray) -> np.ndarray:
    whole = np.trunc(values)
    return whole + np.sign(values) * (np.abs(values - whole) >= 0.5)


def _equal(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    gap = np.abs(left - right)
    scale = np.maximum(1, np.maximum(np.abs(left), np.abs(right)))
    return (left == right) | ((gap <= EQUAL_WITHIN * scale) & np.isfinite(gap))


def truth(values: np.ndarray) -> np.ndarray:
    return np.abs(np.sign(values))


def negation(values: np.ndarray) -> np.ndarray:
    return 1 - truth(values)


def choose(condition: np.ndarray, if_true: np.ndarray, if_false: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(condition), np.nan, np.where(condition != 0, if_true, if_false))


divide = _finite(np.divide)
power = _finite(lambda base, exponent: _decided(np.power(base, exponent), base, exponent))

COMPARISONS: dict[str, Operation] = {
    "=": lambda left, right: _decided(_equal(left, right), left, right),
    "!=": lambda left, right: _decided(~_equal(left, right), left, right),
    "<": lambda left, right: _decided((left < right) & ~_equal(left, right), left, right),
    ">": lambda left, right: _decided((left > right) & ~_equal(left, right), left, right),
    "<=": lambda left, right: _decided((left < right) | _equal(left, right), left, right),
    ">=": lambda left, right: _decided((left > right) | _equal(left, right), left, right),
}
OF_ONE_NUMBER: dict[str, Operation] = {
    "abs": np.abs,
    "sqrt": np.sqrt,
    "exp": _finite(np.exp),
    "ln": _finite(np.log),
    "log": _finite(np.log),
    "log10": _finite(np.log10),
    "lg": _finite(np.log10),
    "log2": _finite(np.log2),
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "sinh": _finite(np.sinh),
    "cosh": _finite(np.cosh),
    "tanh": np.tanh,
    "floor": np.floor,
    "ceil": np.ceil,
    "sign": np.sign,
    "round": _round,
}
REDUCTIONS: dict[str, np.ufunc] = {"sum": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum}
USAGE = {name: f"{name}(x)" for name in OF_ONE_NUMBER} | {
    "mod": "mod(a, b)",
    "if": "if(x > 0, a, b)",
    "sum": "sum(x[i], i, 1, n)",
    "prod": "prod(x[i], i, 1, n)",
    "min": "min(a, b)",
    "max": "max(a, b)",
    "length": "length(v)",
    "matrix": "matrix(B1..B4)",
    "set": "set(A)",
    "lookup": "lookup(price, item)",
    "exists": "exists(x[i, j])",
}
FUNCTIONS = frozenset(USAGE)
