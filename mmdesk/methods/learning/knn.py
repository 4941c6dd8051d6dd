from __future__ import annotations

from typing import Annotated, Literal

import numpy as np

from mmdesk.core import learning as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, listing, msg, sentences
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.learning import samples, score_blocks
from mmdesk.methods.learning.options import (
    STANDARDIZE,
    LearnerOptions,
)
from mmdesk.methods.learning.problem import read_problem
from mmdesk.methods.learning.recipe import Recipe
from mmdesk.methods.learning.study import Study, conduct
from mmdesk.methods.learning.study_report import study_report
from mmdesk.report import Axis, Cells, Chart, Panel, Report, TableBlock
from mmdesk.report.marks import Line, Rule

_MOST_EXPLAINED = 30


class Options(LearnerOptions):
    k: Annotated[
        int,
        fields.Integer(
            msg("Neighbors k"), msg("A small k follows detail, and a large one smooths."), at_least=1, at_most=1_000
        ),
    ] = 5
    weighting: Annotated[
        Literal["equal", "distance"],
        fields.Choice(
            msg("Weight of a neighbor"),
            msg("By distance, nearer rows count for more."),
            {"equal": msg("All alike"), "distance": msg("Inverse distance")},
            advanced=True,
        ),
    ] = "equal"
    distance: Annotated[
        Literal["euclidean", "manhattan"],
        fields.Choice(
            msg("Distance"),
            msg("Manhattan distance is less swayed by one large difference."),
            {"euclidean": msg("Euclidean distance"), "manhattan": msg("Manhattan distance")},
            advanced=True,
        ),
    ] = "euclidean"
    standardize: Annotated[bool, STANDARDIZE] = True


def recipe(options: Options) -> Recipe:
    return Recipe(METHOD.id, METHOD.name, core.Neighbors(**options.settings()), most_rows=100_000)


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    problem = read_problem(inputs, options, recipe(options))
    if options.k > len(problem.data):
        message = msg(
            "k is {k}, but there are only {n} labeled rows. Choose a smaller k.", k=options.k, n=len(problem.data)
        )
        raise InputError(message, "k")
    study = conduct(problem, recipe(options), progress)
    return study_report(study, [*_neighbor_tables(study), *_score_charts(study)])


def _score_charts(study: Study) -> list[Chart]:
    if (validation := study.validation) is None:
        return []
    actual, k = validation.actual[validation.probed], study.model.learner.k
    scores = [core.main_score(actual, each.values, study.problem.data.class_count) for each in validation.staged]
    marks = [
        Line("score", study.model.stages(), scores),
        Rule("chosen", "x", k, tone="muted", label=msg("k = {k}, as used", k=k)),
    ]
    panel = Panel(marks, Axis(msg("Neighbors k"), whole=True), Axis(score_blocks.main_score_name(study)))
    note = sentences(
        msg("A k picked from this curve scores a little too well; tuning avoids that."), score_blocks.sample_note(study)
    )
    return [Chart.of("score_by_k", msg("Validated score against k"), panel, note)]


def _neighbor_tables(study: Study) -> list[TableBlock]:
    problem = study.problem
    places = np.flatnonzero(problem.is_labeled)

    def describe(member: int, distance: float) -> Message:
        name, answer = problem.own.names[places[member]], problem.target.said(problem.data.target[member])
        return Message("{name} ({facts})", {"name": name, "facts": [answer, distance]})

    tables = []
    for forecast, rows in study.asked():
        shown = rows[:_MOST_EXPLAINED]
        found = study.model.neighbors(forecast.batch.features.take(shown))
        described = [listing([describe(*neighbor) for neighbor in neighbors], most=15) for neighbors in found]
        cells = [forecast.batch.names.cells(shown), Cells(msg("Neighbors (target, distance)"), described)]
        note = msg("The first {count} rows.", count=len(shown)) if len(shown) < len(rows) else None
        name = "new_neighbors" if forecast is study.new else "neighbors"
        tables.append(TableBlock(name, msg("The neighbors of each predicted row"), cells, note))
    return tables


METHOD = Method(
    id="knn",
    name=msg("K-nearest neighbors"),
    summary=msg("Predicts a row from the labeled rows most like it. With no column to predict, use K-means instead."),
    aliases=("KNN", "K邻近", "最近邻"),
    options=Options,
    run=run,
    examples=[Example({**samples.TEA_OPTIONS, "new_data": samples.NEW_TEA}, samples.TEA)],
)
