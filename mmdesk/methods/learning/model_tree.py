from __future__ import annotations

from typing import Annotated

from mmdesk.core import learning as core
from mmdesk.engine.progress import Progress
from mmdesk.i18n import Message, msg
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.learning import samples
from mmdesk.methods.learning.equations import MOST_TERMS_WRITTEN, coefficient_table, equation_line
from mmdesk.methods.learning.options import MAX_DEPTH, MIN_LEAF, LearnerOptions, target_field
from mmdesk.methods.learning.recipe import Recipe
from mmdesk.methods.learning.study import Study, study_of
from mmdesk.methods.learning.study_report import study_report
from mmdesk.methods.learning.tree_chart import tree_chart
from mmdesk.methods.learning.tree_rules import condition
from mmdesk.methods.learning.tree_values import tree_values
from mmdesk.report import Axis, Block, Cells, Chart, Formula, Panel, Report, TableBlock
from mmdesk.report.marks import Line, Mark, Points


class Options(LearnerOptions):
    target: Annotated[str, target_field("measure")]
    max_depth: Annotated[
        int, fields.Integer(MAX_DEPTH, msg("A shallow tree is easier to read."), at_least=1, at_most=6)
    ] = 3
    min_leaf: Annotated[
        int | None,
        fields.Integer(
            MIN_LEAF, msg("Automatic is three rows for each coefficient, and at least 10."), at_least=2, advanced=True
        ),
    ] = None


def recipe(options: Options) -> Recipe:
    learner = core.ModelTree(**options.settings())
    return Recipe(METHOD.id, METHOD.name, learner, ["regression"], most_rows=100_000, most_terms=60)


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    study = study_of(inputs, options, recipe(options), progress)
    problem, root = study.problem, study.model.root
    paths, leaves = zip(*root.paths(), strict=True)
    names = {id(leaf): msg("Model {number}", number=number) for number, leaf in enumerate(leaves, start=1)}
    ranges = [
        Cells(msg("Model"), list(names.values())),
        Cells(msg("Applies to"), [condition(problem, path) for path in paths]),
        Cells(msg("Rows covered"), [leaf.n for leaf in leaves]),
        Cells(msg("Training RMSE"), [leaf.rmse for leaf in leaves]),
    ]
    blocks: list[Block] = [
        tree_chart(problem, root, lambda leaf: names[id(leaf)]),
        TableBlock("ranges", msg("Where each linear model applies"), ranges),
        coefficient_table(problem, [(names[id(leaf)], leaf.equation) for leaf in leaves]),
    ]
    if len(leaves[0].equation.terms) <= MOST_TERMS_WRITTEN:
        lines = [
            equation_line(problem, rf"\hat{{y}}_{{{number}}}", leaf.equation) for number, leaf in enumerate(leaves, 1)
        ]
        blocks.append(Formula("equations", msg("The linear models"), lines))
    if len(problem.features) == 1 and problem.features[0].levels is None:
        blocks.append(_segment_chart(study, names))
    if len(leaves) == 1:
        remark = msg("No split was worth making, so one linear model serves all rows.")
    else:
        remark = msg("It has {count} linear pieces.", count=len(leaves))
    return study_report(study, blocks, tree_values(problem, root), remark)


def _segment_chart(study: Study, names: dict[int, Message]) -> Chart:
    problem = study.problem
    cells = problem.data.features.cells
    marks: list[Mark] = [Points("rows", cells[:, 0], problem.data.target, tone="muted")]
    pieces = sorted(study.model.root.route(cells), key=lambda piece: cells[piece[1][0], 0])
    for number, (leaf, rows, _) in enumerate(pieces, start=1):
        ends = rows[[cells[rows, 0].argmin(), cells[rows, 0].argmax()]]
        label = names[id(leaf)] if len(pieces) <= 8 else None
        marks.append(
            Line(f"model_{number}", cells[ends, 0], study.fitted.values[ends], markers=False, dashed=False, label=label)
        )
    panel = Panel(marks, Axis(problem.features[0].name), Axis(problem.target.name))
    return Chart.of("segments", msg("The fitted segments"), panel)


METHOD = Method(
    id="model_tree",
    name=msg("Model tree"),
    summary=msg("Finds where a relationship changes, and fits a linear equation to each stretch."),
    aliases=("树回归", "分段线性回归", "piecewise linear", "M5"),
    options=Options,
    run=run,
    examples=[
        Example(samples.BUILDING_OPTIONS, samples.BUILDING, msg("Several features")),
        Example({"target": "Power use", "features": ["Temperature"]}, samples.BUILDING, msg("One feature")),
    ],
)
