"""Assignment and transportation: move as much as possible, at the least cost."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse


@dataclass(frozen=True)
class Shipment:
    flows: np.ndarray
    unused_supply: np.ndarray
    unmet_demand: np.ndarray
    is_matching: bool
    """Solved as a complete assignment, and not as a linear program."""


def best_shipment(costs: np.ndarray, supply: np.ndarray, demand: np.ndarray) -> Shipment:
    """NaN forbids a pair."""
    flows = _complete_assignment(costs) if np.all(supply == 1) and np.all(demand == 1) else None
    is_matching = flows is not None
    if flows is None:
        flows = _by_simplex(costs, supply, demand)
    return Shipment(flows, _rest(supply, flows.sum(axis=1)), _rest(demand, flows.sum(axis=0)), is_matching)


def _complete_assignment(costs: np.ndarray) -> np.ndarray | None:
    with suppress(ValueError):
        flows = np.zeros(costs.shape)
        flows[optimize.linear_sum_assignment(np.where(np.isnan(costs), np.inf, costs))] = 1
        return flows
    return None


def _by_simplex(costs: np.ndarray, supply: np.ndarray, demand: np.ndarray) -> np.ndarray:
    flows = np.zeros(costs.shape)
    rows, columns = np.nonzero(~np.isnan(costs) & (supply[:, None] > 0) & (demand > 0))
    if not len(rows):
        return flows
    pairs = np.arange(len(rows))
    uses = sparse.csr_array(
        (np.ones(2 * len(pairs)), (np.r_[rows, len(supply) + columns], np.r_[pairs, pairs])),
        shape=(len(supply) + len(demand), len(pairs)),
    )
    # The solver's tolerances are absolute. Powers of two change the scale and no digit.
    most = min(supply.sum(), demand.sum())
    limits = np.minimum(np.r_[supply, demand], most)
    unit = _typical_size(limits)
    solve = {"A_ub": uses, "b_ub": limits / unit, "method": "highs-ds"}
    amount = most / unit if not np.isnan(costs).any() else -optimize.linprog(-np.ones(len(pairs)), **solve).fun
    # The amount is fixed, so a cost that all pairs share changes nothing.
    prices = costs[rows, columns] - costs[rows, columns].min()
    best = optimize.linprog(prices / _typical_size(prices), A_eq=np.ones((1, len(pairs))), b_eq=[amount], **solve)
    flows[rows, columns] = np.where(best.x > 1e-10, best.x * unit, 0)
    return np.round(flows) if np.all(limits == np.round(limits)) else flows


def _typical_size(values: np.ndarray) -> float:
    positive = values[values > 0]
    return float(2 ** np.round(np.log2(positive).mean())) if len(positive) else 1.0


def _rest(limit: np.ndarray, used: np.ndarray) -> np.ndarray:
    return np.where(limit - used > 1e-10 * limit, limit - used, 0)
