"""From a step to a call of the runner, and from its report back into the project."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from mmdesk.engine.progress import SILENT, Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Language, msg, sentences
from mmdesk.methods.catalog import find_method
from mmdesk.methods.links import StepLink, TableLink, substituted
from mmdesk.methods.runner import run_method
from mmdesk.project import freshness, operations
from mmdesk.project.model import Project, Result, Snapshot, Step, title_of
from mmdesk.project.views import view
from mmdesk.report import Report
from mmdesk.tables import Column, Table, new_id


@dataclass(frozen=True)
class Request:
    """All that a run needs, and no more: this is what crosses to the engine."""

    method_id: str
    table: Table | None
    options: Mapping[str, Any]
    language: Language


@dataclass(frozen=True)
class Plan:
    step: Step
    read: Snapshot
    request: Request


def plan_run(project: Project, step: Step) -> Plan:
    table = freshness.table_read(project, step)
    if table is None and step.table_id is not None:
        raise InputError(
            msg("The table of “{step}” was deleted. Undo that, or choose another table.", step=title_of(step))
        )
    freshness.refuse_cycle(project, step)
    if table is not None and (whole := view(project, step.table_id)):
        for name in find_method(step.method_id).columns_read(step.options, whole):
            whole[name]  # Refuses a deleted column while all the others can still be listed.
    options = substituted(step.options, lambda value: _resolved(project, value)) if step.links else step.options
    return Plan(step, freshness.snapshot(project, step), Request(step.method_id, table, options, step.language))


def perform(request: Request, progress: Progress = SILENT) -> Report:
    return run_method(request.method_id, request.table, request.options, request.language, progress)


def record(project: Project, plan: Plan, report: Report) -> Project:
    """Stores a finished run. The project may have changed meanwhile, and then the result is born out of date."""
    earlier = project.steps.get(plan.step.id)
    renamed_since = _renames(project, earlier, earlier.result.read) if earlier and earlier.result else {}
    result = Result(_with_stable_ids(report, earlier, renamed_since), plan.read)
    options = find_method(plan.step.method_id).options.renamed(
        plan.step.options, _renames(project, plan.step, plan.read)
    )
    step = replace(earlier or plan.step, table_id=plan.step.table_id, options=options, result=result)
    if earlier is None and step.title is None:
        step = replace(step, title=operations.distinct_title(project, step))
    recorded = operations.put_item(project, step)
    applies_at_once = earlier is None and find_method(step.method_id).is_table_step
    if applies_at_once and (report.table is not None or report.replaces_source):
        recorded = operations.keep_table(recorded, step.id)
    elif applies_at_once or step.column_names is not None:
        recorded = operations.keep_columns(recorded, step.id)
    return operations.follow_renames(project, recorded)


def update(
    project: Project, *, everything: bool = False, progress: Progress = SILENT
) -> tuple[Project, list[InputError]]:
    """Reruns steps in this process. One that is refused stays out of date, as do those that read it."""
    refusals = []
    for step_id in progress.each(freshness.update_order(project, everything=everything)):
        try:
            if plan := plan_update(project, step_id):
                project = record(project, plan, perform(plan.request))
        except InputError as error:
            refusals.append(refusal_of(project.steps[step_id], error))
    return project, refusals


def plan_update(project: Project, step_id: str) -> Plan | None:
    """None if the step is gone, or reads a result that could not be brought up to date."""
    step = project.steps.get(step_id)
    if step is None or any(freshness.is_out_of_date(project, source.id) for source in freshness.sources(project, step)):
        return None
    return plan_run(project, step)


def refusal_of(step: Step, error: InputError) -> InputError:
    return InputError(msg("“{step}” could not be updated. {problem}", step=title_of(step), problem=error.message))


def combined(refusals: Sequence[InputError]) -> InputError:
    return InputError(sentences(*(refusal.message for refusal in refusals)))


def _resolved(project: Project, value: Any) -> Any:
    if isinstance(value, TableLink):
        table = view(project, value.id)
        if table is None:
            raise InputError(msg("A table that this step reads was deleted. Undo that, or choose another table."))
        return table
    if not isinstance(value, StepLink):
        return value
    source = project.steps.get(value.id)
    if source is None or source.result is None:
        raise InputError(msg("An earlier result that this step reads was deleted. Undo that, or choose another."))
    report, names = source.result.report, _renames(project, source, source.result.read)
    return replace(
        report, blocks=(), title=title_of(source), outputs=[output.renamed(names) for output in report.outputs]
    )


def _renames(project: Project, step: Step, read: Snapshot) -> dict[str, str]:
    table = view(project, step.table_id)
    return operations.renamed_columns(read.names, table) if table else {}


def _with_stable_ids(report: Report, earlier: Step | None, renames: Mapping[str, str]) -> Report:
    """Gives new columns the ids of those that they succeed, so that whatever reads them follows."""
    before = earlier.result.report if earlier and earlier.result else Report({}, ())
    fresh = [replace(column, id=new_id(), version=new_id()) for column in report.columns]
    table = report.table
    if table is not None and before.table is not None:
        table = table.with_columns(_inherit_ids(before.table.columns, table.columns, renames))
    if earlier and earlier.result is None and len(earlier.column_names or ()) == len(fresh):
        # Its result was lost from a damaged file, and only the order of its columns is known.
        fresh = [replace(column, id=key) for column, key in zip(fresh, earlier.column_names or (), strict=True)]
    return replace(report, columns=_inherit_ids(before.columns, fresh, renames), table=table)


def _inherit_ids(old: Sequence[Column], new: Sequence[Column], renames: Mapping[str, str]) -> list[Column]:
    """A column succeeds the one of its name, allowing for names made from a renamed column, such as `price_mean`."""
    old_ids, new_ids = {column.id for column in old}, {column.id for column in new}
    unclaimed = [column for column in old if column.id not in new_ids]
    columns = []
    for column in new:
        alike = [other for other in unclaimed if other.name == column.name] or [
            other for other in unclaimed if column.name in (other.name.replace(*names) for names in renames.items())
        ]
        if alike and column.id not in old_ids:
            unclaimed = [other for other in unclaimed if other is not alike[0]]
            column = replace(column, id=alike[0].id)
        columns.append(column)
    return columns
