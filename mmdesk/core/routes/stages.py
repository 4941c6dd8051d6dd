"""Deterministic dynamic programming over the states that can be reached.

A point holds the states and then the actions, one row each, with a column for each case.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mmdesk.engine.progress import Progress
from mmdesk.formula.frames import places_in_runs

MOST_PAIRS = 20_000_000
_STATE_DECIMALS = 9
_TIE = 1e-9

OnPoints = Callable[[np.ndarray], np.ndarray]


class TooManyPairs(Exception):
    def __init__(self, stage: int, limit: int) -> None:
        self.stage, self.limit = stage, limit


@dataclass(frozen=True)
class Choices:
    """What one action can be, given the states and the earlier actions."""

    values: OnPoints
    is_range: bool
    """Then the values are the two ends, and the whole numbers between them are meant."""


@dataclass(frozen=True)
class Stage:
    actions: Sequence[Choices]
    outcome: OnPoints
    """Rows: the next states, the reward, then any conditions."""


@dataclass(frozen=True)
class Layer:
    """The states of one stage, each with its value and its best move."""

    states: np.ndarray
    values: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray
    following: np.ndarray


@dataclass(frozen=True)
class Policy:
    layers: list[Layer]
    """Empty when no plan is feasible."""
    last_states: np.ndarray
    pairs: int
    dies_at: int | None = None
    """The stage at which no state is left; one past the last, if the final conditions fail."""

    def path(self) -> list[int]:
        """The place of the optimal plan's state in each layer, and then among the last states."""
        places = [0]
        for layer in self.layers:
            places.append(int(layer.following[places[-1]]))
        return places


@dataclass(frozen=True)
class _Moves:
    """The allowed state-action pairs of one stage, grouped by state."""

    states: np.ndarray
    owners: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray
    following: np.ndarray


def best_policy(
    initial: np.ndarray,
    stage_at: Callable[[int], Stage],
    horizon: int,
    final: OnPoints,
    sign: int,
    discount: float,
    progress: Progress,
) -> Policy:
    """`final` gives the terminal value and then any conditions. `sign` is 1 to minimize and -1 to maximize."""
    states, pairs, forward = np.round(initial, _STATE_DECIMALS)[:, None], 0, []
    for t in progress.part(0, 0.9).each(range(1, horizon + 1)):
        stage = stage_at(t)
        points, owners = _all_pairs(states, stage, t, MOST_PAIRS - pairs)
        pairs += len(owners)
        count, outcome = len(states), stage.outcome(points)
        allowed = _is_allowed(outcome, count + 1)
        if not allowed.any():
            return Policy([], states, pairs, dies_at=t)
        reached, following = _distinct(outcome[:count, allowed])
        forward.append(_Moves(states, owners[allowed], points[count:, allowed], outcome[count, allowed], following))
        states = reached
    ending = final(states)
    costs = np.where(_is_allowed(ending, 1), sign * ending[0], np.inf)
    if np.isinf(costs).all():
        return Policy([], states, pairs, dies_at=horizon + 1)
    layers = []
    while forward:
        layers.append(_best_moves(forward.pop(), costs, sign, discount))
        costs = sign * layers[-1].values
    return Policy(layers[::-1], states, pairs)


def _all_pairs(states: np.ndarray, stage: Stage, t: int, room: int) -> tuple[np.ndarray, np.ndarray]:
    points = np.vstack([states, np.zeros((len(stage.actions), states.shape[1]))])
    owners = np.arange(states.shape[1], dtype=np.int32)
    for row, choices in enumerate(stage.actions, start=len(states)):
        values = choices.values(points)
        if choices.is_range:
            first = np.ceil(values[0] - _TIE)
            lengths = np.fmax(np.floor(values[1] + _TIE) - first + 1, 0)
        else:
            lengths = np.sum(~np.isnan(values), axis=0)
        if lengths.sum() > room:
            raise TooManyPairs(t, MOST_PAIRS)
        counts = lengths.astype(int)
        points, owners = np.repeat(points, counts, axis=1), np.repeat(owners, counts)
        if choices.is_range:
            points[row] = np.repeat(first, counts) + places_in_runs(counts)
        else:
            points[row] = values.T[~np.isnan(values.T)]
    return points, owners


def _is_allowed(rows: np.ndarray, first_condition: int) -> np.ndarray:
    return ~np.isnan(rows).any(axis=0) & (rows[first_condition:] != 0).all(axis=0)


def _distinct(states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different states in ascending order, and the place of each given one among them."""
    with np.errstate(over="ignore"):
        states = np.where(np.abs(states) < 1e15, np.round(states, _STATE_DECIMALS), states) + 0.0
    places = pd.factorize(states[0], sort=True)[0]
    for row in states[1:]:
        codes, distinct = pd.factorize(row, sort=True)
        places = pd.factorize(places * len(distinct) + codes, sort=True)[0]
    example = np.empty(places.max() + 1, dtype=int)
    example[places] = np.arange(len(places))
    return states[:, example], places.astype(np.int32)


def _best_moves(moves: _Moves, later_costs: np.ndarray, sign: int, discount: float) -> Layer:
    is_dead = np.isinf(later_costs)
    discounted = np.where(is_dead, np.inf, discount * np.where(is_dead, 0, later_costs))
    totals = sign * moves.rewards + discounted[moves.following]
    count = moves.states.shape[1]
    costs = np.full(count, np.inf)
    np.minimum.at(costs, moves.owners, totals)
    tied = np.flatnonzero(totals <= (costs + _TIE * np.maximum(1, np.abs(costs) * 1e-3))[moves.owners])
    first = tied[np.diff(moves.owners[tied], prepend=-1) > 0]
    chosen = np.zeros(count, dtype=int)
    chosen[moves.owners[first]] = first
    return Layer(moves.states, sign * costs, moves.actions[:, chosen], moves.rewards[chosen], moves.following[chosen])
