"""Sample projects: small, complete studies, computed when they are opened."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from mmdesk.engine.progress import SILENT, Progress
from mmdesk.i18n import Message, msg, render
from mmdesk.methods.catalog import find_method
from mmdesk.methods.links import StepLink
from mmdesk.project import operations, runs
from mmdesk.project.model import Origin, Project, SourceTable, Step
from mmdesk.report import Style


@dataclass(frozen=True)
class Stage:
    method_id: str
    options: Mapping[str, Any] = field(default_factory=dict)
    """Laid over those that it inherits from the study's example. A link names an earlier stage by its method."""
    keeps_columns: bool = False


@dataclass(frozen=True)
class Study:
    title: Message
    icon: str
    example_of: str
    """The method whose first example gives the data and the model."""
    stages: Sequence[Stage]


STUDIES = (
    Study(
        msg("Rank rivers by water quality"),
        "mdi6.podium",
        "entropy_weight",
        [
            Stage("describe"),
            Stage("entropy_weight"),
            Stage("critic_weight"),
            Stage("topsis", {"weights": StepLink("entropy_weight")}, keeps_columns=True),
        ],
    ),
    Study(
        msg("Forecast a town's electricity use"),
        "mdi6.trending-up",
        "gm11",
        [Stage("describe"), Stage("gm11"), Stage("exponential_smoothing")],
    ),
    Study(
        msg("Classify, and compare the models"),
        "mdi6.file-tree",
        "decision_tree",
        [Stage("describe"), Stage("decision_tree"), Stage("compare_models")],
    ),
    Study(
        msg("Find the best production plan"),
        "mdi6.target",
        "linear_program",
        [
            Stage("linear_program"),
            Stage("genetic_algorithm", {"variables": "0 <= x1 <= 70\n0 <= x2 <= 150"}),
        ],
    ),
)


def build_study(study: Study, style: Style, progress: Progress = SILENT) -> Project:
    base = find_method(study.example_of)
    sample = base.examples[0].sample
    table, shared = base.examples[0].load(style.language, base.options)
    project = Project(style=style)
    if sample and table:
        source = SourceTable(render(sample.title, style.language), table, Origin(notes=(sample.source,)), id="sample")
        project = operations.add_table(project, source)
    for stage in progress.each(study.stages):
        model = find_method(stage.method_id).options
        options = model.inherited(base.options, shared) | dict(stage.options)
        step = Step(
            stage.method_id,
            "sample" if table else None,
            model.suggested(table, options) if table else options,
            style.language,
            id=stage.method_id,
        )
        plan = runs.plan_run(project, step)
        project = runs.record(project, plan, runs.perform(plan.request))
        if stage.keeps_columns:
            project = operations.keep_columns(project, step.id)
    return project
