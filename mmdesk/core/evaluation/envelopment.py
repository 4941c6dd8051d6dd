"""Data envelopment analysis: the CCR (1978) and BCC (1984) models in their envelopment form."""

from dataclasses import dataclass
from typing import Literal

import highspy
import numpy as np

from mmdesk.engine.progress import SILENT, Progress

DeaModel = Literal["bcc", "ccr"]
Orientation = Literal["input", "output"]
_EQUAL = 1e-6
_SUM_OF_LAMBDA = {"ccr": (0, np.inf), "bcc": (1, 1), "non_increasing": (0, 1)}


class UnsolvedUnit(ArithmeticError):
    def __init__(self, unit: int) -> None:
        super().__init__(unit)
        self.unit = unit


@dataclass(frozen=True)
class Envelopment:
    ccr: np.ndarray
    bcc: np.ndarray
    scale_efficiency: np.ndarray
    returns_to_scale: list[str]
    efficiency: np.ndarray
    ranks: np.ndarray
    status: list[str]
    super_efficiency: np.ndarray
    peers: list[dict[int, float]]
    slacks: np.ndarray
    """The inputs, then the outputs, as in `targets`."""
    targets: np.ndarray


class _Programs:
    """The linear programs of one set of units. HiGHS is called directly, since thousands of tiny ones are solved."""

    def __init__(self, scaled: np.ndarray, input_count: int, orientation: Orientation) -> None:
        self._scaled = scaled
        self._is_input = np.arange(scaled.shape[1]) < input_count
        self._orientation = orientation
        self.is_radial = self._is_input == (orientation == "input")
        self.signs = np.where(self._is_input, 1.0, -1.0)
        self._highs = highspy.Highs()
        self._highs.silent()
        self._highs.setOptionValue("presolve", "off")
        self._highs.setOptionValue("small_matrix_value", 1e-12)

    def factor(self, score: float) -> float:
        """θ or φ from an efficiency, and the other way round."""
        return score if self._orientation == "input" else 1 / score if score > 1e-12 else np.nan

    def score(self, unit: int, references: np.ndarray, returns: str) -> float:
        """NaN if no mix of the references can be compared with the unit."""
        costs = np.r_[1.0 if self._orientation == "input" else -1.0, np.zeros(len(references))]
        solution = self._solve(unit, references, returns, costs, (0, np.inf))
        return np.nan if solution is None else self.factor(solution[0])

    def mix(self, unit: int, references: np.ndarray, returns: str, score: float) -> np.ndarray:
        """The λ that leave the most slack at the unit's score."""
        costs = np.r_[0, self._scaled[references] @ self.signs]
        factor = self.factor(score)
        for play in (0, 1e-9, 1e-7):
            solution = self._solve(unit, references, returns, costs, (factor * (1 - play), factor * (1 + play)))
            if solution is not None:
                return solution[1:]
        raise UnsolvedUnit(unit)

    def _solve(
        self, unit: int, references: np.ndarray, returns: str, costs: np.ndarray, factor_range: tuple[float, float]
    ) -> np.ndarray | None:
        # Each row is divided by the unit's own amount, so that the tolerances mean the same for a tiny unit.
        own = self._scaled[unit]
        sizes = np.where(own > 0, own, 1)
        rows = np.c_[-own * self.is_radial, self._scaled[references].T] * (self.signs / sizes)[:, None]
        rows = np.vstack([rows, np.r_[0, np.ones(len(references))]])
        least_sum, greatest_sum = _SUM_OF_LAMBDA[returns]
        lower = np.r_[np.full(len(own), -np.inf), least_sum]
        upper = np.r_[self.signs * own * ~self.is_radial / sizes, greatest_sum]
        height, width = rows.shape
        places = np.arange(width, dtype=np.int32)
        highs = self._highs
        highs.clearModel()
        highs.addVars(width, np.zeros(width), np.full(width, np.inf))
        highs.changeColBounds(0, *factor_range)
        highs.changeColsCost(width, places, costs)
        starts = np.arange(height, dtype=np.int32) * width
        highs.addRows(height, lower, upper, rows.size, starts, np.tile(places, height), rows.ravel())
        # Nearly identical units can defeat the tighter tolerance.
        for tolerance in (1e-9, 1e-7):
            highs.setOptionValue("primal_feasibility_tolerance", tolerance)
            highs.setOptionValue("dual_feasibility_tolerance", tolerance)
            highs.clearSolver()
            highs.run()
            if highs.getModelStatus() == highspy.HighsModelStatus.kOptimal:
                return np.array(highs.getSolution().col_value)
        return None


def envelop(
    inputs: np.ndarray, outputs: np.ndarray, model: DeaModel, orientation: Orientation, progress: Progress = SILENT
) -> Envelopment:
    amounts = np.c_[inputs, outputs]
    means = amounts.mean(axis=0)
    scaled = amounts / means
    programs = _Programs(scaled, inputs.shape[1], orientation)
    bcc, frontier = _bcc_scores(programs, len(scaled), progress.part(0, 0.5))

    ccr, super_efficiency, mixes, returns, peers = np.empty_like(bcc), np.empty_like(bcc), np.empty_like(scaled), [], []
    efficiency = ccr if model == "ccr" else bcc
    for unit in progress.part(0.5, 1).each(range(len(scaled))):
        ccr[unit] = min(_own_score(programs, unit, frontier, "ccr"), bcc[unit])
        returns.append(_returns_to_scale(programs, unit, frontier, ccr[unit], bcc[unit]))
        lambdas = programs.mix(unit, frontier, model, efficiency[unit])
        mixes[unit] = lambdas @ scaled[frontier]
        used = lambdas * scaled[frontier].sum(axis=1) > 1e-9 * scaled[unit].sum()
        peers.append(dict(zip(frontier[used].tolist(), lambdas[used].tolist(), strict=True)))
        others = np.delete(np.arange(len(scaled)), unit)
        super_efficiency[unit] = programs.score(unit, others, model) if efficiency[unit] == 1 else efficiency[unit]

    factors = np.where(programs.is_radial, np.array([programs.factor(score) for score in efficiency])[:, None], 1)
    slacks = (scaled * factors - mixes) * programs.signs
    slacks[slacks <= _EQUAL] = 0
    status = np.where(efficiency < 1, "inefficient", np.where(slacks.any(axis=1), "weakly_efficient", "efficient"))
    return Envelopment(
        ccr=ccr,
        bcc=bcc,
        scale_efficiency=ccr / bcc,
        returns_to_scale=returns,
        efficiency=efficiency,
        ranks=1 + len(efficiency) - np.searchsorted(np.sort(efficiency), efficiency + _EQUAL, side="right"),
        status=status.tolist(),
        super_efficiency=super_efficiency,
        peers=peers,
        slacks=slacks * means,
        targets=np.maximum(amounts * factors - programs.signs * slacks * means, 0),
    )


def _bcc_scores(programs: _Programs, n: int, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
    """Also the units that score 1. A mix of them beats any other unit, so no other is needed as a reference."""
    scores = np.ones(n)
    for unit in progress.each(range(n)):
        scores[unit] = _own_score(programs, unit, np.flatnonzero(scores == 1), "bcc")
    return scores, np.flatnonzero(scores == 1)


def _own_score(programs: _Programs, unit: int, references: np.ndarray, returns: str) -> float:
    score = programs.score(unit, references, returns)
    if not score > 0:
        raise UnsolvedUnit(unit)
    return 1.0 if score > 1 - _EQUAL else score


def _returns_to_scale(programs: _Programs, unit: int, frontier: np.ndarray, ccr: float, bcc: float) -> str:
    if bcc - ccr <= _EQUAL:
        return "constant"
    return "decreasing" if bcc - _own_score(programs, unit, frontier, "non_increasing") <= _EQUAL else "increasing"
