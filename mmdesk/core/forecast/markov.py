"""Finite Markov chains: estimating one, testing it, and where it leads."""

from dataclasses import dataclass

import numpy as np
from scipy import special
from scipy.sparse import csgraph


@dataclass(frozen=True)
class GTest:
    statistic: float
    df: int
    p_value: float | None


@dataclass(frozen=True)
class Absorption:
    transient: np.ndarray
    probabilities: np.ndarray
    """From each transient state into each closed class."""
    expected_steps: np.ndarray


@dataclass(frozen=True)
class LongRun:
    closed_classes: list[np.ndarray]
    is_periodic: bool
    shares: np.ndarray
    """Of time, on average, from the initial distribution."""
    absorption: Absorption | None
    """Given when every closed class is a single state, and some state is not."""


def cut_states(x: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    return np.searchsorted(cuts, x, side="right")


def quantile_cuts(x: np.ndarray, count: int) -> np.ndarray:
    """Placed by whole-number arithmetic, so that a cut that falls on a value is exactly that value."""
    return np.interp((len(x) - 1) * np.arange(1, count) / count, np.arange(len(x)), np.sort(x))


def transition_counts(states: np.ndarray, count: int) -> np.ndarray:
    return np.bincount(states[:-1] * count + states[1:], minlength=count**2).reshape(count, count)


def estimate_transitions(states: np.ndarray, count: int) -> np.ndarray:
    """A state that was never left gets the overall frequencies. A self-loop would invent an absorbing state."""
    counts = transition_counts(states, count)
    counts[~counts.any(axis=1)] = np.bincount(states, minlength=count)
    return counts / counts.sum(axis=1, keepdims=True)


def distributions(p: np.ndarray, initial: np.ndarray, horizon: int) -> np.ndarray:
    steps = [initial]
    for _ in range(horizon):
        steps.append(steps[-1] @ p)
    return np.array(steps[1:])


def most_likely(probabilities: np.ndarray) -> np.ndarray:
    """For each row; the first on a tie."""
    return np.argmax(probabilities >= probabilities.max(axis=1, keepdims=True) - 1e-12, axis=1)


def long_run(p: np.ndarray, initial: np.ndarray) -> LongRun:
    """By linear systems, since the powers of P need not converge."""
    count, labels = csgraph.connected_components(p > 0, connection="strong")
    classes = [np.flatnonzero(labels == label) for label in range(count)]
    closed = sorted((states for states in classes if not np.delete(p[states], states, axis=1).any()), key=min)
    transient = np.delete(np.arange(len(p)), np.concatenate(closed))
    # I - P, with a diagonal that keeps its digits when a state is left only rarely.
    moves = p - np.diag(np.diag(p))
    outflow = np.diag(moves.sum(axis=1)) - moves
    exits = np.column_stack([*(p[np.ix_(transient, states)].sum(axis=1) for states in closed), np.ones(len(transient))])
    solved = np.linalg.solve(outflow[np.ix_(transient, transient)], exits)
    shares = np.zeros(len(p))
    for place, states in enumerate(closed):
        balance = outflow[np.ix_(states, states)].T
        balance[-1] = 1
        stationary = np.linalg.solve(balance, np.eye(len(states))[-1])
        shares[states] = stationary * (initial[states].sum() + initial[transient] @ solved[:, place])
    is_absorbing = len(transient) > 0 and all(len(states) == 1 for states in closed)
    absorption = Absorption(transient, solved[:, :-1], solved[:, -1]) if is_absorbing else None
    return LongRun(closed, any(_period(p[np.ix_(states, states)] > 0) > 1 for states in closed), shares, absorption)


def dependence_test(states: np.ndarray, count: int) -> GTest:
    """Whether the next state depends on the present one (Anderson and Goodman, 1957)."""
    return _g_test(transition_counts(states, count)[None])


def order_test(states: np.ndarray, count: int) -> GTest:
    """Whether, given the present state, the next one also depends on the one before."""
    triples = (states[1:-1] * count + states[:-2]) * count + states[2:]
    return _g_test(np.bincount(triples, minlength=count**3).reshape(count, count, count))


def _g_test(tables: np.ndarray) -> GTest:
    statistic, df = 0.0, 0
    for table in tables[tables.any(axis=(1, 2))]:
        filled = table[table.any(axis=1)][:, table.any(axis=0)]
        expected = np.outer(filled.sum(axis=1), filled.sum(axis=0)) / filled.sum()
        statistic += max(2 * float(special.xlogy(filled, filled / expected).sum()), 0)
        df += (filled.shape[0] - 1) * (filled.shape[1] - 1)
    return GTest(statistic, df, float(special.chdtrc(df, statistic)) if df else None)


def _period(links: np.ndarray) -> int:
    """The greatest common divisor of the lengths of a strongly connected graph's cycles."""
    depths = csgraph.shortest_path(links.astype(float), unweighted=True, indices=0).astype(int)
    sources, targets = np.nonzero(links)
    return int(np.gcd.reduce(depths[sources] + 1 - depths[targets]))
