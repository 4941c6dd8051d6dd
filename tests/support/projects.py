"""A small project with a chain of steps."""

from functools import cache

import pyarrow as pa

from mmdesk.methods.links import StepLink
from mmdesk.project import operations, runs
from mmdesk.project.model import Origin, Project, SourceTable, Step
from mmdesk.project.views import view
from mmdesk.tables import Table
from mmdesk.tables.edits import WriteCells

CELLS = {"name": list("甲乙丙丁戊"), "a": [1, 5, 3, 4, 2], "b": [2, 1, 4, 9, 6], "c": [7, 3, 1, 2, 8]}


def run(project, step):
    plan = runs.plan_run(project, step)
    return runs.record(project, plan, runs.perform(plan.request))


@cache
def ranked_project():
    """`weights` feeds `ranking`, whose kept score `scores` describes. `other` reads only column c."""
    project = Project((SourceTable("data", Table.of(CELLS), Origin("data.csv"), id="data"),))
    project = run(project, Step("entropy_weight", "data", {"columns": ["a", "b"]}, id="weights"))
    options = {"columns": ["a", "b"], "label": "name", "weights": StepLink("weights")}
    project = operations.keep_columns(run(project, Step("topsis", "data", options, id="ranking")), "ranking")
    project = run(project, Step("describe", "data", {"columns": ["Score"]}, id="scores"))
    return run(project, Step("describe", "data", {"columns": ["c"]}, id="other"))


def with_cell(project, row, name, text):
    position = view(project, "data").names.index(name)
    return operations.edit_table(project, "data", WriteCells(row, position, [pa.array([text])]))
