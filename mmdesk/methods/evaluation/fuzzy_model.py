"""A fuzzy evaluation's input, checked: the memberships of each object, and the tree of weighted factors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from mmdesk.core import evaluation as core
from mmdesk.errors import InputError
from mmdesk.i18n import listing, msg
from mmdesk.methods import Inputs, RowNames, Rows
from mmdesk.methods.evaluation.hierarchy import checked_levels
from mmdesk.report import Weights
from mmdesk.tables.levels import Levels

TOP = ""
"""What holds the outermost groups, or all the factors where there is no group. No name of the user's is empty."""
MOST_FACTORS = 1_000
MOST_MEMBERSHIPS = 20_000_000
Curves = Mapping[tuple[str, str], "core.Membership"]


@dataclass(frozen=True)
class Assessment:
    factors: list[str]
    grades: list[str]
    memberships: np.ndarray
    """Of shape (factors, objects, grades)."""
    objects: RowNames
    rows: Rows | None = None
    """Where each row is an object."""


@dataclass(frozen=True)
class FactorTree:
    members: dict[str, list[str]]
    """Every group after those that it holds, so `TOP` is last."""
    weights: dict[str, float]
    """Each name's share among its siblings."""

    def compose(self, assessment: Assessment, operator: core.Operator) -> dict[str, np.ndarray]:
        """The b of every group, each of shape (objects, grades)."""
        known = dict(zip(assessment.factors, assessment.memberships, strict=True))
        for group, members in self.members.items():
            weights = np.array([self.weights[name] for name in members])
            known[group] = core.compose(weights, np.array([known[name] for name in members]), operator)
        return {group: known[group] for group in self.members}


def tallied(inputs: Inputs, grades: list[str], label: str | None, group: str | None, *, are_votes: bool) -> Assessment:
    """From a table with a row for each factor, or for each factor of each object."""
    for name in filter(None, (*grades, label, group)):
        inputs.refuse_gaps(name)
    if group and not label:
        raise InputError(msg("Choose the column that names the factors."), "label")
    rows = inputs.complete_rows(grades)
    factors = rows.levels(label) if label else Levels([str(row + 1) for row in range(rows.n)], np.arange(rows.n))
    objects = rows.levels(group) if group else Levels([inputs.say(msg("The object"))], np.zeros(rows.n, dtype=int))
    factors, objects = _by_appearance(factors), _by_appearance(objects)
    cells = _shares(inputs, rows.matrix(grades), factors, are_votes=are_votes)
    _refuse_size(len(factors), len(objects), len(grades))
    counts = np.zeros((len(factors), len(objects)), dtype=int)
    np.add.at(counts, (factors.codes, objects.codes), 1)
    for factor, each in np.argwhere(counts != 1)[:1]:
        where = {"factor": factors.names[factor], "object": objects.names[each]}
        if counts[factor, each] == 0:
            raise InputError(msg("“{object}” has no row for the factor “{factor}”. Add it.", **where), "group")
        message = msg(
            "The factor “{factor}” is repeated. Keep one row of it for each object, and choose the column of objects.",
            factor=where["factor"],
        )
        raise InputError(message, "group")
    memberships = np.empty((*counts.shape, len(grades)))
    memberships[factors.codes, objects.codes] = cells
    return Assessment(
        factors.names, grades, memberships, RowNames(group or inputs.say(msg("Object")), pa.array(objects.names))
    )


def measured(inputs: Inputs, factors: list[str], label: str | None, grades: list[str], curves: Curves) -> Assessment:
    """From a table with a row for each object."""
    rows = inputs.complete_rows(factors)
    _refuse_size(len(factors), rows.n, len(grades))
    memberships = np.zeros((len(factors), rows.n, len(grades)))
    for (factor, grade), function in curves.items():
        memberships[factors.index(factor), :, grades.index(grade)] = function(rows.numbers(factor))
    return Assessment(factors, grades, memberships, rows.names(label), rows)


def factor_tree(factors: list[str], groups: Mapping[str, Sequence[str]], given: Weights | None) -> FactorTree:
    members = _members(factors, groups)
    amounts = dict(given.by_name) if given else {}
    if unknown := [name for name in amounts if name not in factors and name not in groups]:
        raise InputError(
            msg("There are weights for {names}, which are neither factors nor groups.", names=listing(unknown)),
            "weights",
        )
    weights: dict[str, float] = {}
    for group, names in members.items():
        missing = [name for name in names if name not in amounts]
        if missing and (len(missing) < len(names) or (given and given.source)):
            raise InputError(msg("Give a weight for {columns}.", columns=listing(missing)), "weights")
        shares = np.array([amounts.get(name, 1.0) for name in names])
        if not shares.any():
            raise InputError(
                msg("The weights of {names} are all 0. Raise at least one.", names=listing(names)), "weights"
            )
        if given and given.source:
            # An earlier result weighs the factors against the whole, so a group weighs what its members do.
            amounts.setdefault(group, shares.sum())
        shares /= shares.max()
        weights |= dict(zip(names, (shares / shares.sum()).tolist(), strict=True))
    return FactorTree(members, weights)


def _members(factors: list[str], groups: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    placed: set[str] = set()
    for group, names in groups.items():
        if group in factors or not names:
            raise InputError(
                msg("The group “{name}” needs members, and a name that no factor has.", name=group), "hierarchy"
            )
        for name in names:
            if name not in factors and name not in groups:
                raise InputError(
                    msg("“{name}” is neither a factor nor a group. Check its spelling.", name=name), "hierarchy"
                )
            if name in placed:
                raise InputError(msg("“{name}” is in more than one group. Keep it in one.", name=name), "hierarchy")
            placed.add(name)
    depths = checked_levels(groups, "hierarchy")
    if groups and (missing := [name for name in factors if name not in placed]):
        message = msg(
            "No group holds {factors}. Give every factor a group; one may have a group to itself.",
            factors=listing(missing),
        )
        raise InputError(message, "hierarchy")
    upward = sorted(groups, key=lambda group: -depths[group])
    outermost = [name for name in (*groups, *factors) if name not in placed]
    return {group: list(groups[group]) for group in upward} | {TOP: outermost}


def _by_appearance(levels: Levels) -> Levels:
    order = np.argsort(np.unique(levels.codes, return_index=True)[1])
    return Levels([levels.names[code] for code in order], np.argsort(order)[levels.codes])


def _shares(inputs: Inputs, cells: np.ndarray, factors: Levels, *, are_votes: bool) -> np.ndarray:
    totals = cells.sum(axis=1)
    faults = [
        ((cells < 0).any(axis=1), msg("A cell cannot be negative.")),
        ((totals == 0) & are_votes, msg("It has no votes. Fill them in, or delete the row.")),
        (
            (cells > 1).any(axis=1) & (not are_votes),
            msg("A membership cannot be above 1. For counts or percents, choose votes as the source."),
        ),
    ]
    for is_faulty, problem in faults:
        for row in np.flatnonzero(is_faulty)[:1]:
            name = factors.names[factors.codes[row]]
            raise InputError(
                msg("“{factor}” in row {row}: {problem}", factor=name, row=inputs.row_number(row), problem=problem),
                "columns",
            )
    if are_votes:
        return cells / totals[:, None]
    if len(off := np.unique(factors.codes[np.abs(totals - 1) > 0.02 + 1e-12])):
        text = msg(
            "The memberships of {factors} do not sum to 1. They were used as given.",
            factors=listing(factors.names[code] for code in off),
        )
        inputs.warn("row_sum_not_one", text)
    return cells


def _refuse_size(factors: int, objects: int, grades: int) -> None:
    if factors * objects * grades > MOST_MEMBERSHIPS or factors > MOST_FACTORS:
        message = msg(
            "{objects} objects on {factors} factors are too many. Check the source, or filter the rows.",
            objects=objects,
            factors=factors,
        )
        raise InputError(message, "columns")
