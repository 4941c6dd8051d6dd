"""The rows of a regression: those that are fitted, then those with no target, then those of a second table."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mmdesk.core import regression as core
from mmdesk.errors import InputError
from mmdesk.i18n import Message, listing, msg, sentences
from mmdesk.methods.inputs import Inputs, Rows
from mmdesk.methods.regression.second_table import blaming, read_new_rows
from mmdesk.tables import Table
from mmdesk.tables.kinds import as_text

UNSEEN = -1


class StudyOptions(Protocol):
    @property
    def target(self) -> str: ...
    @property
    def features(self) -> list[str]: ...
    @property
    def label(self) -> str | None: ...
    @property
    def new_data(self) -> Table | None: ...


@dataclass(frozen=True)
class Feature:
    name: str
    values: np.ndarray
    """For all the study's rows: amounts, or places in `levels`."""
    levels: Sequence[str] | None = None
    """Those of the fitted rows, the reference first."""


@dataclass(frozen=True)
class Study:
    inputs: Inputs
    target: str
    fitted: Rows
    unanswered: Rows
    new: Rows | None
    label: str | None = None

    @classmethod
    def read(cls, inputs: Inputs, options: StudyOptions, at_least: int = 2, also_needed: str | None = None) -> Study:
        """A row that lacks a feature, or the column `also_needed`, can be neither fitted nor predicted."""
        target, needed = options.target, [*options.features, *filter(None, [also_needed])]
        refuse_target_among(needed, target)
        complete = inputs.complete_rows(needed, at_least).positions
        has_target = inputs.table[target].filled()[complete]
        if has_target.sum() < at_least:
            message = msg(
                "At least {needed} rows with a value of “{column}” are needed, and the table has {count}.",
                needed=at_least,
                column=target,
                count=int(has_target.sum()),
            )
            raise InputError(message, "target")
        new = None if options.new_data is None else read_new_rows(inputs, options.new_data, needed, at_least=0)
        fitted, unanswered = Rows(inputs, complete[has_target]), Rows(inputs, complete[~has_target])
        return cls(inputs, target, fitted, unanswered, new, options.label)

    @property
    def n(self) -> int:
        return self.fitted.n

    @property
    def parts(self) -> list[Rows]:
        return [rows for rows in (self.fitted, self.unanswered, self.new) if rows is not None and rows.n]

    @property
    def size(self) -> int:
        return sum(rows.n for rows in self.parts)

    @cached_property
    def y(self) -> np.ndarray:
        with blaming("target"):
            y = self.fitted.numbers(self.target)
        if not core.varies(y):
            message = msg(
                "“{column}” is the same in every row, so there is nothing to explain. Choose another column.",
                column=self.target,
            )
            raise InputError(message, "target")
        return y

    def amount(self, name: str, field: str = "features") -> Feature:
        parts = []
        for rows in self.parts:
            with blaming("new_data" if rows is self.new else field):
                column = rows.inputs.numbers(name)
            parts.append(column if rows.n == len(column) else column[rows.positions])
        return Feature(name, parts[0] if len(parts) == 1 else np.concatenate(parts))

    def category(self, name: str, references: Mapping[str, str | None]) -> Feature:
        levels = self.fitted.levels(name).names
        if len(levels) == self.n:
            message = msg(
                "“{column}” differs in every row, so it names the rows and cannot explain them. Leave it out.",
                column=name,
            )
            raise InputError(message, "features")
        reference = references.get(name) or levels[0]
        if reference not in levels:
            message = msg(
                "No fitted row has “{level}” in “{column}”. Choose one of: {levels}.",
                level=reference,
                column=name,
                levels=listing(levels),
            )
            raise InputError(message, "reference_levels")
        levels.sort(key=lambda level: level != reference)
        places = [pc.index_in(as_text(rows.cells(name)), pa.array(levels)).fill_null(UNSEEN) for rows in self.parts]
        return Feature(name, np.concatenate([np.asarray(part) for part in places]), levels)

    def row_numbers(self, chosen: np.ndarray) -> list[int]:
        """As the table counts them, for a mask over the fitted rows."""
        return self.fitted.row_numbers[chosen].tolist()

    def refuse_cells(self, feature: Feature, is_bad: np.ndarray, reason: Message, field: str) -> None:
        """Names the first of the study's rows that is bad."""
        if is_bad.any():
            first = int(is_bad.argmax())
            row = np.concatenate([rows.row_numbers for rows in self.parts])[first]
            cell = msg(
                "“{column}” has {value:full} in row {row}.", column=feature.name, value=feature.values[first], row=row
            )
            with blaming(field if first < self.n + self.unanswered.n else "new_data"):
                raise InputError(sentences(cell, reason))


def refuse_target_among(features: Sequence[str], target: str) -> None:
    if target in features:
        message = msg("“{column}” is the dependent variable. Untick it among the independent ones.", column=target)
        raise InputError(message, "features")


def refuse_constant(features: Sequence[Feature], n: int) -> None:
    for feature in features:
        if not core.varies(feature.values[:n]):
            message = msg(
                "“{column}” is the same in every row, so it explains nothing. Leave it out.", column=feature.name
            )
            raise InputError(message, "features")
