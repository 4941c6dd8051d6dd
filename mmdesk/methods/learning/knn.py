from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

import numpy as np

from mmdesk.core import learning as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import msg, optional_sentences, sentences
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.learning import samples, score_blocks
from mmdesk.methods.learning.options import STANDARDIZE, LearnerOptions
from mmdesk.methods.learning.recipe import Recipe
from mmdesk.methods.learning.study import Study, study_of
from mmdesk.methods.learning.study_report import study_report
from mmdesk.report import Axis, Cells, Chart, Panel, Report, TableBlock
from mmdesk.report.marks import Line, Rule
from mmdesk.tables import Table

_MOST_LISTED = 200_000
_MOST_TIED = 10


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

    @classmethod
    def parse(cls, given: Mapping[str, Any], table: Table) -> Self:
        if not given.get("target"):
            advice = msg("Choose one, since this method learns from known answers. Without any, use K-means (kmeans).")
            raise cls.option("target").blame(advice)
        return super().parse(given, table)


def recipe(options: Options) -> Recipe:
    def refuse_large_k(data: core.Dataset) -> None:
        if options.k > len(data):
            message = msg(
                "k is {k}, but there are only {n} labeled rows. Choose a smaller k.", k=options.k, n=len(data)
            )
            raise InputError(message, "k")

    learner = core.Neighbors(**options.settings())
    return Recipe(METHOD.id, METHOD.name, learner, most_rows=100_000, refuse_data=refuse_large_k)


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    study = study_of(inputs, options, recipe(options), progress)
    return study_report(study, [*_neighbor_tables(study), *_score_charts(study)])


def _score_charts(study: Study) -> list[Chart]:
    if (validation := study.validation) is None:
        return []
    data, actual, k = study.problem.data, validation.actual[validation.probed], study.model.learner.k
    tried = study.model.learner.stages(data)
    scores = [core.main_score(actual, validation.staged[each].values, data.class_count) for each in tried]
    marks = [
        Line("score", tried, scores),
        Rule("chosen", "x", k, tone="muted", label=msg("k = {k}, as used", k=k)),
    ]
    panel = Panel(marks, Axis(msg("Neighbors k"), whole=True), Axis(score_blocks.main_score_name(study)))
    note = sentences(
        msg("A k picked from this curve scores a little too well; tuning avoids that."),
        score_blocks.baseline_note(study),
        score_blocks.sample_note(study),
    )
    return [Chart.of("score_by_k", msg("Validated score against k"), panel, note)]


def _neighbor_tables(study: Study) -> list[TableBlock]:
    problem, most = study.problem, study.model.learner.k + _MOST_TIED
    places = np.flatnonzero(problem.is_labeled)
    tables = []
    for forecast, rows in study.asked():
        shown = rows[: _MOST_LISTED // most]
        voters = study.model.voters(forecast.batch.features.take(shown), most)
        cells = [
            forecast.batch.names.cells(shown[voters.rows]),
            Cells(msg("Neighbor"), problem.own.names.texts.take(places[voters.members])),
            Cells(problem.target.name, problem.target.cells(problem.data.target[voters.members]), "full"),
            Cells(msg("Distance"), voters.distances, "fixed"),
        ]
        remarks = (
            msg("Distances are between z-scores.") if study.model.learner.standardize else None,
            msg("The first {count} rows.", count=len(shown)) if len(shown) < len(rows) else None,
            msg("At most {count} neighbors of a row are listed, though all tied ones vote.", count=most)
            if np.bincount(voters.rows).max() == most
            else None,
        )
        note = optional_sentences(*remarks)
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
