"""How a table is cut into panels and series, and what every type of chart hands back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mmdesk.errors import InputError
from mmdesk.i18n import Message, Text, listing, msg, render
from mmdesk.methods import Inputs, Rows
from mmdesk.methods.charts.options import AGGREGATES, Options
from mmdesk.report import Block, Panel
from mmdesk.report.blocks import Remedy

MOST_GROUPS = 30
MOST_PANELS = 16
MOST_DESCRIBED = 3
"""Series that the reading has a sentence for."""
COUNT = msg("Count")


@dataclass(frozen=True)
class Drawing:
    n: int
    panels: Sequence[Panel]
    series: dict[str, dict[str, Any]]
    """The coordinates as drawn, by the name of each series."""
    reading: Message
    note: Text | None = None
    blocks: Sequence[Block] = ()


@dataclass(frozen=True)
class Series:
    column: str | None
    """None where rows are counted."""
    group: str | None
    panel: str | None
    members: np.ndarray
    """Its places among the rows that are drawn."""
    id: str
    label: str | None
    """The name in the legend, where one is needed."""
    name: Text
    """Tells it from every other series of the chart."""

    @property
    def key(self) -> str:
        return render(self.name, "en")

    def values(self, rows: Rows) -> np.ndarray:
        if self.column is None:
            return np.ones(len(self.members))
        return rows.inputs.numbers(self.column)[rows.positions[self.members]]


def drawn_rows(inputs: Inputs, options: Options, roles: Sequence[str | None], *, keeps_gaps: bool = False) -> Rows:
    """The rows that can be placed. Of several series, an empty cell costs only its own."""
    alone = options.columns if len(options.columns) == 1 and not keeps_gaps else []
    rows = inputs.complete_rows([*roles, *alone, options.group, options.panel])
    empty = {name: int(np.isnan(rows.numbers(name)).sum()) for name in options.columns}
    gappy = [name for name, count in empty.items() if count]
    for name in gappy:
        if empty[name] == rows.n:
            raise InputError(msg("“{column}” has no filled cell. Leave it out.", column=name), "columns")
    if gappy and not keeps_gaps:
        text = msg(
            "{count} empty {count:cell is|cells are} left out, in {columns}.",
            count=sum(empty.values()),
            columns=listing(gappy),
        )
        inputs.warn("rows_dropped", text, Remedy(msg("Fill the empty cells"), "fill_missing", {"columns": gappy}))
    return rows


def parts_by(rows: Rows, column: str | None, option: str) -> dict[str | None, np.ndarray]:
    """Which rows each level holds, for the option `group` or `panel`."""
    if column is None:
        return {None: np.ones(rows.n, dtype=bool)}
    levels, most = rows.levels(column), MOST_GROUPS if option == "group" else MOST_PANELS
    if len(levels) > most:
        message = msg(
            "“{column}” has {count} different values, and a chart can tell at most {most} apart. "
            "Choose another column, or filter the rows first.",
            column=column,
            count=len(levels),
            most=most,
        )
        raise InputError(message, option)
    return {name: levels.codes == code for code, name in enumerate(levels.names)}


def split(
    rows: Rows, options: Options, columns: Sequence[str | None], most: int = MOST_GROUPS
) -> dict[str | None, list[Series]]:
    """The series of each panel, by its title: one for each column and group."""
    groups, panels = parts_by(rows, options.group, "group"), parts_by(rows, options.panel, "panel")
    by_column = options.panel_per_column
    _refuse_crowding(len(panels), len(columns), len(groups), most, by_column=by_column)
    found: dict[str | None, list[Series]] = {}
    for panel, in_panel in panels.items():
        members = {group: np.flatnonzero(in_panel & in_group) for group, in_group in groups.items()}
        for column in columns:
            title = _joined(panel, column if by_column else None)
            for group in groups:
                label = _joined(column if len(columns) > 1 and not by_column else None, group)
                name = _joined(title, label) or column or COUNT
                series = Series(column, group, title, members[group], label or "values", label, name)
                found.setdefault(title, []).append(series)
    return found


def value_label(columns: Sequence[str | None], how: str | None = None) -> Text:
    """The axis label of these series, which says how repeated rows were combined."""
    names = [name for name in dict.fromkeys(columns) if name is not None]
    if not names or (how and len(names) > 1):
        return AGGREGATES[how or "count"]
    if how:
        return msg("{column} ({aggregate})", column=names[0], aggregate=AGGREGATES[how])
    return names[0] if len(names) == 1 else msg("Value", "axis")


def extremes_sentence(name: Text, highest: tuple[Text | None, float], lowest: tuple[Text | None, float]) -> Message:
    """Each extreme is a place and the value there."""
    return msg(
        "“{name}” is highest at {high_place} ({high}) and lowest at {low_place} ({low}).",
        name=name,
        high_place=highest[0],
        high=highest[1],
        low_place=lowest[0],
        low=lowest[1],
    )


def required(options: Options, role: str) -> str:
    if (name := getattr(options, role)) is None:
        label = Options.option(role).field.label
        raise InputError(msg("This type of chart needs a column for “{role}”.", role=label), role)
    return name


def only_column(options: Options) -> str:
    if len(options.columns) != 1:
        raise InputError(msg("This type of chart draws exactly one column. Tick just one."), "columns")
    return options.columns[0]


def refuse_negatives(rows: Rows, columns: Sequence[str]) -> None:
    for name in columns:
        values = rows.numbers(name)
        if np.any(values < 0):
            place = np.argmax(values < 0)
            message = msg(
                "“{column}” has {value:full} in row {row}, and a share of a whole cannot be negative. "
                "Draw plain bars instead.",
                column=name,
                value=values[place],
                row=rows.row_numbers[place],
            )
            raise InputError(message, "columns")


def band_columns(options: Options) -> list[str]:
    if len(options.band) > 2:
        raise InputError(msg("Tick exactly two columns: the low and the high end."), "band")
    return options.band


def _joined(*parts: str | None) -> str | None:
    return " · ".join(part for part in parts if part is not None) or None


def _refuse_crowding(panels: int, columns: int, groups: int, most: int, *, by_column: bool) -> None:
    if by_column and panels * columns > MOST_PANELS:
        message = msg(
            "That makes {count} panels, and {most} fit. Tick fewer columns.", count=panels * columns, most=MOST_PANELS
        )
        raise InputError(message, "columns")
    if not by_column and columns * groups > most:
        message = msg(
            "That makes {count} series, and a chart can tell at most {most} apart. "
            "Tick fewer columns, or draw a heat map.",
            count=columns * groups,
            most=most,
        )
        raise InputError(message, "columns")
