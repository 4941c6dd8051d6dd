"""A tree's tests in words, and its leaves as IF-THEN rules."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from mmdesk.core import learning as core
from mmdesk.i18n import Text, full_number, msg, render, sentences
from mmdesk.methods.learning.problem import Problem
from mmdesk.report import Cells, TableBlock

Path = Sequence[tuple["core.Test", "core.Branch"]]
_ANY_ROW = msg("any row")
_MOST_WORDED = 200
"""More rules are joined by & in every language: as messages they would be too many objects to hand to the window."""
_SIGNS = {"<=": "≤", ">": ">", "=": "=", "!=": "≠"}


@dataclass(frozen=True)
class Rules:
    problem: Problem
    leaves: Sequence[core.TreeNode]
    clauses: Sequence[Sequence[str]]
    """For each leaf."""

    @classmethod
    def of(cls, problem: Problem, root: core.TreeNode) -> Rules:
        paths, leaves = zip(*root.paths(), strict=True)
        return cls(problem, leaves, [_clauses(problem, path) for path in paths])

    def values(self) -> Any:
        columns = {
            "condition": [" AND ".join(clauses) or render(_ANY_ROW, "en") for clauses in self.clauses],
            "prediction": self.problem.target.cells(self._predictions()),
            "n": [leaf.n for leaf in self.leaves],
        }
        rules = pa.RecordBatch.from_pydict(columns).to_struct_array()
        # In a run by groups, an array as long as a small group would be taken for results by row.
        return rules if len(rules) > _MOST_WORDED else rules.to_pylist()

    def table(self) -> TableBlock:
        target, sizes = self.problem.target, np.array([leaf.n for leaf in self.leaves])
        answers = pa.array(target.classes).take(self._predictions()) if target.classes else self._predictions()
        cells = [
            Cells(msg("IF"), self._conditions()),
            Cells(msg("THEN “{target}” is", target=target.name), answers),
            Cells(msg("Rows covered"), sizes.round(1), "full"),
        ]
        if target.classes:
            shares = np.array([leaf.shares for leaf in self.leaves])
            cells.append(Cells(msg("Share correct"), shares.max(axis=1), "percent"))
        else:
            cells.append(Cells("RMSE", np.array([leaf.rmse for leaf in self.leaves])))
        sharing = msg("A row with an empty cell is shared among the branches.") if np.any(sizes % 1) else None
        note = sentences(msg("Counted on the training rows."), sharing)
        return TableBlock("rules", msg("The tree as rules"), cells, note)

    def _predictions(self) -> np.ndarray:
        return np.array([leaf.prediction for leaf in self.leaves])

    def _conditions(self) -> Any:
        if len(self.clauses) > _MOST_WORDED:
            return pa.array([" & ".join(clauses) for clauses in self.clauses])
        return [_worded(clauses) for clauses in self.clauses]


def condition(problem: Problem, path: Path) -> Text:
    return _worded(_clauses(problem, path))


def branch_text(problem: Problem, test: core.Test, branch: core.Branch) -> str:
    """What follows the feature's name."""
    feature = problem.features[test.feature]
    if not isinstance(branch, str):
        return f"= {feature.said(branch)}"
    value = _threshold_text(problem, test) if test.level is None else feature.said(test.level)
    return f"{_SIGNS[branch]} {value}"


def _clauses(problem: Problem, path: Path) -> list[str]:
    """The tests on the way to a leaf, with those on one feature merged."""
    parts = []
    for index in dict.fromkeys(test.feature for test, _ in path):
        name = problem.features[index].name
        # A later test of one feature and branch is always the tighter.
        last = {branch: test for test, branch in path if test.feature == index}
        if ">" in last and "<=" in last:
            low = _threshold_text(problem, last[">"])
            parts.append(f"{low} < {name} {branch_text(problem, last['<='], '<=')}")
        elif list(last) == ["!="]:
            parts += [f"{name} {branch_text(problem, test, '!=')}" for test, _ in path if test.feature == index]
        else:
            parts += [f"{name} {branch_text(problem, test, branch)}" for branch, test in last.items() if branch != "!="]
    return parts


def _worded(clauses: Sequence[str]) -> Text:
    if not clauses:
        return _ANY_ROW
    joined: Text = clauses[0]
    for clause in clauses[1:]:
        joined = msg("{conditions} AND {condition}", conditions=joined, condition=clause)
    return joined


def _threshold_text(problem: Problem, test: core.Test) -> str:
    """Five digits, or as many more as it takes to leave every labeled row on its side."""
    assert test.threshold is not None
    values = problem.sorted_cells[test.feature]
    fewest = max(5, len(f"{abs(test.threshold):.0f}") + 1)
    rounded = (float(f"{test.threshold:.{digits}g}") for digits in range(min(fewest, 17), 18))
    side = values.searchsorted(test.threshold, "right")
    return full_number(next(each for each in rounded if values.searchsorted(each, "right") == side))
