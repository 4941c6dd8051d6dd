"""Tables as the user sees them: source or derived, with computed columns beside them."""

import weakref
from dataclasses import replace
from typing import Any

import pyarrow.compute as pc

from mmdesk.project.model import Project, Result, Step
from mmdesk.tables import Column, Table, unique_name

_aligned_cells: weakref.WeakValueDictionary[tuple[str, str], Any] = weakref.WeakValueDictionary()


def view(project: Project, table_id: str | None) -> Table | None:
    """None if there is no such table, as after it was deleted."""
    if ("view", table_id) not in project.memo:
        project.memo["view", table_id] = None  # Ends the recursion if a damaged file holds a cycle.
        project.memo["view", table_id] = _build(project, table_id)
    return project.memo["view", table_id]


def owners(project: Project, table_id: str | None) -> dict[str, Step]:
    """The step behind each computed column of a table, by column id."""
    steps = [step for step in project.steps.values() if step.table_id == table_id and step.result]
    return {column_id: step for step in steps for column_id in step.column_names or ()}


def _build(project: Project, table_id: str | None) -> Table | None:
    base = _base(project, table_id)
    if base is None:
        return None
    columns = list(base.columns)
    for step in project.steps.values():
        if step.table_id == table_id and step.result and step.column_names:
            for column in step.result.report.columns:
                if column.id in step.column_names:
                    name = unique_name(step.column_names[column.id], {taken.name for taken in columns})
                    columns.append(_aligned(column, step.result, base).renamed(name))
    return base.with_columns(columns) if len(columns) > len(base.columns) else base


def _base(project: Project, table_id: str | None) -> Table | None:
    if source := project.source(table_id):
        return source.table
    step = project.steps.get(table_id or "")
    if step is None or step.result is None or step.table_name is None:
        return None
    if step.result.report.table is not None:
        return step.result.report.table
    original = view(project, step.table_id)
    return original and _with_replacements(original, step.result)


def _with_replacements(original: Table, result: Result) -> Table:
    ids = {name: column_id for column_id, name in result.read.names.items()}
    made = {ids.get(column.name, column.id): _aligned(column, result, original) for column in result.report.columns}
    columns = []
    for column in original.columns:
        new = made.pop(column.id, None)
        columns.append(column if new is None else replace(new, name=column.name, id=column.id))
    for column in made.values():
        columns.append(column.renamed(unique_name(column.name, {taken.name for taken in columns})))
    return original.with_columns(columns)


def _aligned(column: Column, result: Result, table: Table) -> Column:
    """Each cell beside the row that it was computed for, wherever that row is now."""
    if result.read.rows_version == table.rows_version:
        return column
    key = (column.version, table.rows_version)
    cells = _aligned_cells.get(key)
    if cells is None:
        cells = _aligned_cells[key] = column.cells.take(pc.index_in(table.row_ids, result.read.row_ids))
    return replace(column, cells=cells)
