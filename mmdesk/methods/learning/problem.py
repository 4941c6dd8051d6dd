"""Turns the table into a problem to learn: labeled rows, rows to predict, and their features."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from mmdesk.core import learning as core
from mmdesk.errors import InputError
from mmdesk.i18n import full_number, listing, msg
from mmdesk.methods import Inputs, RowNames, Rows
from mmdesk.methods.learning.options import LearnerOptions
from mmdesk.methods.learning.recipe import Recipe
from mmdesk.methods.learning.target import Target, places_in, read_target
from mmdesk.tables import Table, roles
from mmdesk.tables.kinds import as_text
from mmdesk.tables.timeline import read_timeline


@dataclass(frozen=True)
class Feature:
    name: str
    levels: list[str] | None
    """Those of the labeled rows. None for amounts."""

    @property
    def width(self) -> int:
        return len(self.levels) if self.levels else 1

    def read(self, rows: Rows) -> np.ndarray:
        cells = rows.cells(self.name)
        if cells.null_count == rows.n:
            return np.full(rows.n, np.nan)
        if self.levels is None:
            return rows.numbers(self.name)
        codes = np.asarray(pc.fill_null(places_in(cells, self.levels), -1), dtype=float)
        return np.where(np.asarray(cells.is_null()), np.nan, codes)

    def said(self, value: float) -> str:
        return full_number(value) if self.levels is None else self.levels[int(value)]


@dataclass(frozen=True)
class Batch:
    """The rows of one table that can be predicted."""

    rows: Rows
    names: RowNames
    features: core.Features


@dataclass(frozen=True)
class Problem:
    inputs: Inputs
    options: LearnerOptions
    target: Target
    features: list[Feature]
    vocabulary: list[str]
    own: Batch
    is_labeled: np.ndarray
    """For each row of `own`."""
    data: core.Dataset
    new: Batch | None

    @property
    def labeled(self) -> Rows:
        return Rows(self.inputs, self.own.rows.positions[self.is_labeled])

    @property
    def feature_names(self) -> list[str]:
        return [feature.name for feature in self.features] + list(filter(None, [self.options.sentence_column]))

    @property
    def term_count(self) -> int:
        return sum(feature.width for feature in self.features)

    @cached_property
    def sorted_cells(self) -> list[np.ndarray]:
        return [np.sort(column) for column in self.data.features.cells.T]

    def term_name(self, term: core.Term) -> str:
        feature = self.features[term.feature]
        return feature.name if term.level is None else f"{feature.name}={feature.said(term.level)}"


def read_problem(inputs: Inputs, options: LearnerOptions, recipe: Recipe) -> Problem:
    sentences = options.sentence_column
    names = [name for name in options.features if name != sentences]
    used = [*names, *filter(None, [sentences])]
    if options.target in used:
        message = msg(
            "“{column}” is the column to predict, so it cannot be a feature. Untick it.", column=options.target
        )
        raise InputError(message, "features")
    needed = [] if recipe.keeps_gaps else used
    rows = _usable_rows(inputs, options.target, needed, options.validation_columns)
    is_labeled = inputs.table[options.target].filled()[rows.positions]
    labeled = Rows(inputs, rows.positions[is_labeled])
    target = read_target(labeled, options, recipe)
    features = [_read_feature(labeled, name, name in options.categorical) for name in names]
    recipe.refuse_excess(labeled.n, sum(feature.width for feature in features))

    own, vocabulary = _read_batch(rows, options.label, features, sentences, None)
    data = core.Dataset(
        own.features.take(np.flatnonzero(is_labeled)),
        target.read(labeled),
        len(target.classes),
        groups=labeled.levels(options.group).codes if options.group else None,
        times=_read_times(labeled, options.time) if options.scheme == "time" else None,
        seed=options.seed,
    )
    recipe.refuse_data(data)
    new = None
    if options.new_data is not None:
        new = _read_new(inputs, options, features, used, needed, vocabulary)
    return Problem(inputs, options, target, features, vocabulary, own, is_labeled, data, new)


@contextmanager
def in_new_table() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(msg("In the table to predict: {problem}", problem=error.message), "new_data") from error


def _usable_rows(inputs: Inputs, target: str, needed: list[str], for_validating: list[str]) -> Rows:
    """A row that is only predicted is in no split, and so needs no group or time."""
    is_unlabeled = inputs.table[target].cells.is_null()
    excused = {
        column.name: column.with_cells(pc.if_else(is_unlabeled, column.cells.drop_null()[0], column.cells))
        for column in (inputs.table[name] for name in for_validating if name not in needed)
        if 0 < column.cells.null_count < len(column)
    }
    columns = [excused.get(column.name, column) for column in inputs.table.columns]
    lenient = replace(inputs, table=inputs.table.with_columns(columns))
    return Rows(inputs, lenient.complete_rows([*needed, *for_validating], at_least=2).positions)


def _read_feature(labeled: Rows, name: str, is_code: bool) -> Feature:
    is_text = labeled.inputs.table[name].kind == "text"
    if not is_code and (not is_text or labeled.inputs.is_numeric(name)):
        return Feature(name, None)
    levels = labeled.levels(name)
    if is_text and len(levels) >= 10 and levels.counts().max() == 1:
        message = msg(
            "“{column}” is different in every row, like a name or an id, so nothing can be learned from it. Untick it.",
            column=name,
        )
        raise InputError(message, "features")
    return Feature(name, levels.names)


def _read_batch(
    rows: Rows, label: str | None, features: list[Feature], sentences: str | None, vocabulary: list[str] | None
) -> tuple[Batch, list[str]]:
    cells = np.empty((rows.n, len(features)))
    for index, feature in enumerate(features):
        cells[:, index] = feature.read(rows)
    words = None
    if sentences:
        words, vocabulary = core.count_words(as_text(rows.cells(sentences)).to_pylist(), vocabulary)
    is_categorical = np.array([feature.levels is not None for feature in features], dtype=bool)
    return Batch(rows, rows.names(label), core.Features(cells, is_categorical, words)), vocabulary or []


def _read_times(labeled: Rows, name: str | None) -> np.ndarray:
    if name is None:
        return np.arange(labeled.n, dtype=float)
    timeline = read_timeline(labeled.cells(name))
    if timeline is None:
        message = msg("“{column}” holds neither numbers nor dates, so it cannot order the rows.", column=name)
        raise InputError(message, "time")
    return timeline.ticks


def _read_new(
    inputs: Inputs,
    options: LearnerOptions,
    features: list[Feature],
    used: list[str],
    needed: list[str],
    vocabulary: list[str],
) -> Batch:
    table: Table = options.new_data
    if missing := [name for name in used if name not in table]:
        message = msg("The table to predict lacks {columns}. Add or rename its columns.", columns=listing(missing))
        raise InputError(message, "new_data")
    spare = (column for column in table.columns if column.name not in (*used, options.target))
    labels = (column.name for column in spare if roles.is_label(column))
    label = options.label if options.label in table else next(labels, None)
    second = Inputs(table, inputs.language)
    with in_new_table():
        rows = second.complete_rows(needed, at_least=0 if table.row_count else 1)
        batch, _ = _read_batch(rows, label, features, options.sentence_column, vocabulary)
    for caution in second.warnings:
        inputs.warn(caution.code, msg("In the table to predict: {problem}", problem=caution.text))
    return batch
