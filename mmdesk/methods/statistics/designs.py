"""The samples that the t test, the analysis of variance and the rank tests compare, in either layout."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np

from mmdesk.errors import InputError
from mmdesk.i18n import Text, msg
from mmdesk.methods import BaseOptions, Inputs, Rows, fields
from mmdesk.methods.statistics import checks
from mmdesk.tables import Column, roles
from mmdesk.tables.levels import Levels

MOST_SAMPLES = 100
Design = Literal["independent", "paired", "one_sample"]
Layout = Literal["long", "wide"]


def _arrangement(options: Mapping[str, Any]) -> str:
    design = options.get("design") or "independent"
    return (options.get("layout") or "long") if design == "independent" else design


class ValueColumn(fields.Column):
    def is_shown(self, options: Mapping[str, Any]) -> bool:
        return _arrangement(options) in ("long", "one_sample")

    def suggest(self, free: Sequence[Column]) -> Any:
        """Not a column of group codes such as 1 and 2, if there is another."""
        return super().suggest(sorted(free, key=roles.is_category))


def is_grouped(options: Mapping[str, Any]) -> bool:
    return _arrangement(options) == "long"


def _has_a_column_for_each_sample(options: Mapping[str, Any]) -> bool:
    return _arrangement(options) in ("wide", "paired")


def layout_field(when: fields.When | None = None) -> fields.Choice:
    return fields.Choice(
        msg("How the data is laid out"),
        msg("Either gives the same result."),
        {"long": msg("One column of values, one of groups"), "wide": msg("One column for each group")},
        when=when,
    )


VALUES = ValueColumn(msg("Values to test"), msg("The column of measurements."), role="measure")
GROUP = fields.Column(
    msg("Grouping column"),
    msg("It says which group each row belongs to."),
    kinds=fields.ANY_KIND,
    role="category",
    when=is_grouped,
)
SAMPLES = fields.Columns(
    msg("Columns to compare"),
    msg("One sample in each. Differences are the first ticked minus the second."),
    when=_has_a_column_for_each_sample,
)


class DesignOptions(BaseOptions):
    design: Annotated[
        Design,
        fields.Choice(
            msg("Kind of samples"),
            msg("Samples are paired when each row holds several measurements of one subject."),
            {
                "independent": msg("Independent samples"),
                "paired": msg("Paired samples"),
                "one_sample": msg("One sample against a value"),
            },
        ),
    ] = "independent"
    layout: Annotated[Layout, layout_field(fields.When("design", "independent"))] = "long"
    column: Annotated[str | None, VALUES] = None
    group: Annotated[str | None, GROUP] = None
    columns: Annotated[list[str] | None, SAMPLES] = None
    test_value: Annotated[
        float,
        fields.Number(
            msg("Test value"),
            msg("The sample is compared with this number."),
            at_least=-1e100,
            at_most=1e100,
            when=fields.When("design", "one_sample"),
        ),
    ] = 0.0
    alternative: Annotated[
        Literal["two_sided", "less", "greater"],
        fields.Choice(
            msg("Alternative hypothesis"),
            msg("Choose a direction only if you predicted it before seeing the data."),
            {
                "two_sided": msg("They differ (two-sided)"),
                "less": msg("The first is smaller"),
                "greater": msg("The first is larger"),
            },
        ),
    ] = "two_sided"
    alpha: Annotated[float, fields.ALPHA] = 0.05


@dataclass(frozen=True)
class Samples:
    design: Design
    names: list[str]
    values: list[np.ndarray]
    column: str | None = None
    group: str | None = None
    """Set in the long layout only."""

    @classmethod
    def of_groups(cls, rows: Rows, column: str, group: str) -> Samples:
        levels = read_factor(rows, group, "group")
        return cls("independent", levels.names, checks.split_by_level(rows.numbers(column), levels), column, group)

    @property
    def n(self) -> int:
        return len(self.values[0]) if self.design == "paired" else sum(map(len, self.values))

    @property
    def field(self) -> str:
        """The option that chose the samples."""
        return "group" if self.group else "column" if self.column else "columns"

    @property
    def measured(self) -> list[str]:
        """The columns that hold the values."""
        return [self.column] if self.column else self.names

    @property
    def header(self) -> Text:
        return self.group or msg("Sample", "statistics")

    @property
    def measure(self) -> Text:
        return self.column or msg("Observed value")

    def summaries(self) -> dict[str, dict[str, Any]]:
        return {
            name: {"n": len(x), "mean": x.mean(), "std": sample_std(x), "median": np.median(x)}
            for name, x in zip(self.names, self.values, strict=True)
        }


def sample_std(x: np.ndarray) -> float | None:
    return float(np.std(x - x[0], ddof=1)) if len(x) > 1 else None


def read_design(inputs: Inputs, options: DesignOptions) -> Samples:
    if options.design == "one_sample":
        if options.column is None:
            raise InputError(msg("Choose the column of values to test."), "column")
        values = inputs.complete_rows([options.column]).numbers(options.column)
        return Samples("one_sample", [options.column], [values], options.column)
    if options.design == "paired":
        if options.column and options.columns:
            raise InputError(
                msg("Paired samples are given as the columns to compare, with no other column of values."), "columns"
            )
        names = _sample_columns(options.columns)
        rows = inputs.complete_rows(names)
        return Samples("paired", names, [rows.numbers(name) for name in names])
    if is_wide(options.layout, options.column, options.group, options.columns):
        return read_wide(inputs, options.columns)
    assert options.column and options.group
    return Samples.of_groups(inputs.complete_rows([options.column, options.group]), options.column, options.group)


def is_wide(layout: Layout, column: str | None, group: str | None, columns: list[str] | None) -> bool:
    """What is filled in decides, so a script need not name the layout. A long layout must be complete."""
    if columns and (column or group):
        message = msg("Give either one column of values with a grouping column, or the columns to compare, not both.")
        raise InputError(message, "columns")
    if columns or (layout == "wide" and not column):
        return True
    if column is None:
        raise InputError(msg("Choose the column of values to test."), "column")
    if group is None or group == column:
        raise InputError(msg("Choose another column that says which group each row belongs to."), "group")
    return False


def read_wide(inputs: Inputs, columns: list[str] | None) -> Samples:
    names = _sample_columns(columns)
    return Samples("independent", names, [checks.filled_numbers(inputs, name, 1, "columns") for name in names])


def read_factor(rows: Rows, name: str, field: str) -> Levels:
    levels = rows.levels(name)
    if len(levels) < 2:
        message = msg(
            "“{column}” has only one group, “{level}”, so there is nothing to compare. Choose another column.",
            column=name,
            level=levels.names[0],
        )
        raise InputError(message, field)
    checks.refuse_many_groups(name, levels, MOST_SAMPLES, field)
    return levels


def _sample_columns(columns: list[str] | None) -> list[str]:
    if columns is None or len(columns) < 2:
        raise InputError(msg("Choose at least 2 columns to compare, with one sample in each."), "columns")
    checks.refuse_many_columns(columns, MOST_SAMPLES, "columns")
    return columns
