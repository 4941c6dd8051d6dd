"""Every change to a project, as a function from the old project to the new."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count

from mmdesk.i18n import Message, Text, msg, render
from mmdesk.methods.catalog import find_method
from mmdesk.methods.formula_field import renamed_in_named_table
from mmdesk.methods.links import TableLink, links_in
from mmdesk.project.model import Item, Origin, Project, SourceTable, Step, title_of
from mmdesk.project.views import owners, view
from mmdesk.report import ChartEdits
from mmdesk.tables import Table, new_id, unique_name
from mmdesk.tables.edits import DeleteColumns, Edit, checked_name
from mmdesk.tables.reading import Imported

_NUMBERED = "{title} ({number})"
_THEN = " · "


def add_table(project: Project, source: SourceTable) -> Project:
    named = replace(source, name=unique_name(source.name, project.table_names().values()))
    return replace(project, tables=(*project.tables, named))


def imported_table(file_name: str, name: str, imported: Imported) -> SourceTable:
    return SourceTable(name, imported.table, Origin(file_name, imported.choices, imported.notes, imported.facts))


def reimport_table(project: Project, table_id: str, imported: Imported) -> Project:
    """Reads a table's file again with other choices. Its steps stay, and are out of date."""
    source = _source(project, table_id)
    fresh = imported_table(source.origin.file_name or "", source.name, imported)
    return _put_source(project, replace(fresh, id=table_id))


def edit_table(project: Project, table_id: str, edit: Edit, edited: Table | None = None) -> Project:
    """`edited` is the edit's outcome, if it was already worked out in the background."""
    source = _source(project, table_id)
    table = edit.apply(source.table) if edited is None else edited
    computed = {step.column_names[key] for key, step in owners(project, table_id).items() if step.column_names}
    for name in set(table.names) - set(source.table.names):
        checked_name(name, computed)
    return follow_renames(project, _put_source(project, replace(source, table=table, edits=(*source.edits, edit))))


def editable_copy(project: Project, table_id: str, name: str) -> Project:
    table = view(project, table_id)
    assert table is not None
    return add_table(
        project, SourceTable(name, table.with_columns(replace(column, id=new_id()) for column in table.columns))
    )


def rename_table(project: Project, table_id: str, name: str) -> Project:
    names = project.table_names()
    name = checked_name(name, set(names.values()) - {names[table_id]})
    if source := project.source(table_id):
        return _put_source(project, replace(source, name=name))
    return put_item(project, replace(project.steps[table_id], table_name=name))


def remove_table(project: Project, table_id: str) -> Project:
    if project.source(table_id):
        return replace(project, tables=tuple(source for source in project.tables if source.id != table_id))
    return put_item(project, replace(project.steps[table_id], table_name=None))


def put_item(project: Project, item: Item) -> Project:
    if project.item(item.id) is None:
        return replace(project, items=(*project.items, item))
    return replace(project, items=tuple(item if other.id == item.id else other for other in project.items))


def remove_item(project: Project, item_id: str) -> Project:
    return replace(project, items=tuple(item for item in project.items if item.id != item_id))


def move_item(project: Project, item_id: str, to: int) -> Project:
    rest = [item for item in project.items if item.id != item_id]
    rest.insert(to, _item(project, item_id))
    return follow_renames(project, replace(project, items=tuple(rest)))


def rename_item(project: Project, item_id: str, title: str) -> Project:
    return put_item(project, replace(_item(project, item_id), title=checked_name(title, ())))


def duplicate_item(project: Project, item_id: str, copy_id: str) -> Project:
    original = _item(project, item_id)
    copy = replace(original, id=copy_id, title=distinct_title(project, original))
    if isinstance(copy, Step):
        copy = replace(copy, column_names=None, table_name=None)
        if copy.result:
            columns = [replace(column, id=new_id()) for column in copy.result.report.columns]
            copy = replace(copy, result=replace(copy.result, report=replace(copy.result.report, columns=columns)))
    position = [item.id for item in project.items].index(item_id) + 1
    return move_item(put_item(project, copy), copy_id, position)


def distinct_title(project: Project, item: Item) -> Text | None:
    """A numbered title where the item's own is taken."""
    taken = {render(title_of(other), "en") for other in project.items}
    title = title_of(item)
    if render(title, "en") not in taken:
        return item.title
    if isinstance(title, Message) and title.template == _NUMBERED:
        title = title.arguments["title"]
    numbered = (Message(_NUMBERED, {"title": title, "number": number}) for number in count(2))
    return next(candidate for candidate in numbered if render(candidate, "en") not in taken)


def edit_chart(project: Project, item_id: str, chart_id: str, edits: ChartEdits) -> Project:
    item = _item(project, item_id)
    return put_item(project, replace(item, chart_edits={**item.chart_edits, chart_id: edits}))


def keep_columns(project: Project, step_id: str) -> Project:
    """Puts a step's columns beside its input table. Those already there keep their names."""
    step = project.steps[step_id]
    table = view(project, step.table_id)
    assert step.result is not None
    taken = set(table.names if table else ())
    names = {}
    for column in step.result.report.columns:
        wanted = column.name + step.result.report.suffix if column.name in taken else column.name
        names[column.id] = (step.column_names or {}).get(column.id) or unique_name(wanted, taken)
        taken.add(names[column.id])
    return put_item(project, replace(step, column_names=names))


def delete_columns(project: Project, table_id: str, names: Sequence[str]) -> Project:
    """Deleting a computed column takes all of its step's columns off the table; the step itself stays."""
    table, makers = view(project, table_id), owners(project, table_id)
    assert table is not None
    for name in names:
        if step := makers.get(table[name].id):
            project = put_item(project, replace(step, column_names=None))
    own = [name for name in names if table[name].id not in makers]
    return edit_table(project, table_id, DeleteColumns(own)) if own else project


def rename_computed_column(project: Project, table_id: str, old: str, new: str) -> Project:
    table = view(project, table_id)
    assert table is not None
    step = owners(project, table_id)[table[old].id]
    names = {**(step.column_names or {}), table[old].id: checked_name(new, set(table.names) - {old})}
    return follow_renames(project, put_item(project, replace(step, column_names=names)))


def keep_table(project: Project, step_id: str) -> Project:
    """Puts a step's table into the project; for a step that gives columns, its input with those in place."""
    step = project.steps[step_id]
    name = step.table_name or unique_name(_derived_name(project, step), project.table_names().values())
    return put_item(project, replace(step, table_name=name))


def _derived_name(project: Project, step: Step) -> str:
    """Says which data it holds as well as what was done, and so is never the step's own title."""
    title = title_of(step)
    data = project.table_names().get(step.table_id or "")
    if data is None:
        return render(msg("{method} (table)", method=title), step.language)
    if step.table_id in project.steps:
        data = data.partition(_THEN)[0]
    return f"{data}{_THEN}{render(title, step.language)}"


def follow_renames(before: Project, after: Project) -> Project:
    """Rewrites the options of every step that reads a column whose name changed between the two."""
    for table_id in after.table_names():
        old, new = view(before, table_id), view(after, table_id)
        names = renamed_columns({column.id: column.name for column in old.columns}, new) if old and new else {}
        for step in list(after.steps.values()) if names else ():
            model, options = find_method(step.method_id).options, step.options
            if step.table_id == table_id:
                options = model.renamed(options, names)
            if TableLink(table_id) in links_in(options):
                options = model.renamed_in_other(options, names)
                options = renamed_in_named_table(model, options, TableLink(table_id), names)
            if options != step.options:
                after = put_item(after, replace(step, options=options))
    return after


def renamed_columns(names_by_id: Mapping[str, str], table: Table) -> dict[str, str]:
    known = [column for column in table.columns if column.id in names_by_id]
    return {names_by_id[column.id]: column.name for column in known if names_by_id[column.id] != column.name}


def _put_source(project: Project, changed: SourceTable) -> Project:
    return replace(project, tables=tuple(changed if source.id == changed.id else source for source in project.tables))


def _source(project: Project, table_id: str) -> SourceTable:
    source = project.source(table_id)
    assert source is not None
    return source


def _item(project: Project, item_id: str) -> Item:
    item = project.item(item_id)
    assert item is not None
    return item
