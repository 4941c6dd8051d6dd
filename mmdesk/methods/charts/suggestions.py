"""Which types of chart suit a table, and which columns each starts with."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from mmdesk.methods import Inputs
from mmdesk.tables import Table, roles


@dataclass(frozen=True)
class _Candidates:
    measures: list[str]
    times: list[str]
    labels: list[str]
    categories: list[str]

    @classmethod
    def of(cls, table: Table) -> "_Candidates":
        return cls(
            [column.name for column in table.columns if roles.is_measure(column)],
            [column.name for column in table.columns if roles.is_time(column)],
            [column.name for column in table.columns if roles.is_label(column)],
            [column.name for column in table.columns if column.kind == "text" and roles.is_category(column)],
        )


def fitting_types(table: Table) -> list[str]:
    """The types that suit these columns, the best first."""
    found = _Candidates.of(table)
    count, is_named = len(found.measures), bool(found.labels or found.categories)
    suits = {
        "line": count >= 1 and bool(found.times),
        "bar": is_named,
        "scatter": count >= 2,
        "histogram": count >= 1,
        "box": count >= 1,
        "violin": count >= 1,
        "pie": count <= 1 and is_named,
        "heat_map": count >= 3,
        "radar": count >= 3 and bool(found.labels),
        "contour": count == 3,
        "surface": count == 3,
    }
    return [name for name, fits in suits.items() if fits]


def suggested_roles(table: Table, given: Mapping[str, Any]) -> dict[str, Any]:
    """`given`, with columns for the roles that it leaves open."""
    options = {"type": next(iter(fitting_types(table)), "line")} | dict(given)
    kind, found = options["type"], _Candidates.of(table)

    def fill(role: str, names: list[str], count: int | None = None) -> None:
        taken = [options.get(single) for single in ("x", "y", "label")]
        if free := [name for name in names if name not in taken]:
            options.setdefault(role, free[0] if count is None else free[:count])

    if kind == "line":
        fill("x", found.times)
    elif kind in ("bar", "pie"):
        fill("x", found.categories + found.labels + found.times)
    elif kind in ("heat_map", "radar"):
        fill("label", found.labels + found.times)
    elif kind in ("scatter", "contour", "surface"):
        fill("x", found.measures)
    if kind in ("contour", "surface"):
        fill("y", found.measures)
    is_stacked = options.get("stack", "none") != "none"
    fill("columns", found.measures, {"heat_map": 100, "radar": 12, "line": 3}.get(kind, 6 if is_stacked else 1))
    if kind == "radar" and options.get("label") in table and table.row_count > 3:
        options.setdefault("rows", Inputs(table).all_rows().names(options["label"]).pick(range(3)))
    return options
