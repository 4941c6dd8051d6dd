from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from mmdesk.core import evaluation as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, listing, msg, sentences
from mmdesk.methods import BaseOptions, Inputs, Method, fields
from mmdesk.methods.evaluation import ahp_report, ranking
from mmdesk.methods.evaluation.ahp_warnings import revision_sentence, warn_of_judgments
from mmdesk.methods.evaluation.hierarchy import WAYS, Comparison, Hierarchy, RandomIndex, Way, weigh_hierarchy
from mmdesk.methods.evaluation.judgments import (
    ExpertColumn,
    JudgmentMatrices,
    Judgments,
    MatrixColumns,
    shown_name,
    table_judgments,
)
from mmdesk.methods.evaluation.samples import AHP_EXAMPLES
from mmdesk.report import Reading, Report, Weights
from mmdesk.report.marks import Bars


class Options(BaseOptions):
    matrices: Annotated[
        Sequence[Judgments],
        JudgmentMatrices(
            msg("Hierarchy and judgments"),
            msg("Build the tree, then say for each pair how many times more the row matters than the column."),
        ),
    ] = ()
    columns: Annotated[
        list[str] | None,
        MatrixColumns(
            msg("Or a matrix in the table"),
            msg("A column for each item, with the rows in the same order."),
            kinds=fields.ANY_KIND,
        ),
    ] = None
    expert: Annotated[
        str | None,
        ExpertColumn(
            msg("Expert"), msg("Tells apart matrices that are stacked one under another."), kinds=fields.ANY_KIND
        ),
    ] = None
    method: Annotated[
        Way,
        fields.Choice(msg("Weights by"), msg("The report also shows the other two."), {**WAYS}),
    ] = "eigenvector"
    random_index: Annotated[
        RandomIndex,
        fields.Choice(
            msg("Random index RI"),
            msg("Two tables are in print. Use the one that your paper cites."),
            {"revised": msg("Revised: 0.52, 0.89, 1.11, …"), "classic": msg("Classic: 0.58, 0.90, 1.12, …")},
            advanced=True,
        ),
    ] = "revised"


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    if not options.matrices and not options.columns:
        raise InputError(msg("Add items to the hierarchy, or choose the columns of a matrix in the table."), "matrices")
    matrices = options.matrices or table_judgments(inputs, options.columns or [], options.expert)
    hierarchy = weigh_hierarchy(matrices, options.method, options.random_index, progress)
    leaves, weights = hierarchy.leaves, hierarchy.leaf_weights(hierarchy.top)
    ranks = core.rank_descending(weights)
    warn_of_judgments(inputs, hierarchy)

    comparisons = hierarchy.comparisons
    by_leaf = dict(zip(leaves, weights.tolist(), strict=True))
    bars = [Bars("weights", weights)]
    return Report(
        data={
            "weights": by_leaf,
            "ranks": dict(zip(leaves, ranks.tolist(), strict=True)),
            "global_weights": {name: weight for name, weight in hierarchy.weights.items() if name != hierarchy.top},
            "level_cr": [check.cr for check in hierarchy.level_checks()],
            "matrices": {parent: _matrix_values(each) for parent, each in comparisons.items()},
        },
        blocks=[
            Reading(_reading(hierarchy, weights, ranks)),
            ahp_report.diagram(hierarchy),
            ahp_report.ordering_table(hierarchy, ranks),
            ranking.weight_chart(leaves, msg("Global weights"), bars, ahp_report.ITEM),
            *ahp_report.sensitivity_chart(hierarchy),
            *ahp_report.consistency_tables(hierarchy),
            *ahp_report.revision_table(hierarchy),
            *ahp_report.expert_table(hierarchy),
            *(ahp_report.matrix_table(parent, each) for parent, each in comparisons.items()),
            ahp_report.ways_table(hierarchy),
            *ahp_report.formulas(hierarchy, options.method),
        ],
        outputs=[Weights(by_leaf)],
    )


def _matrix_values(comparison: Comparison) -> dict[str, Any]:
    check, items = comparison.check, comparison.items
    return {
        "weights": comparison.by_item(comparison.weights),
        "weights_by_method": {way: comparison.by_item(each) for way, each in comparison.weights_by_way.items()},
        **vars(check),
        "cr": check.cr,
        "consistent": check.passes,
        "expert_cr": {name: each.cr for name, each in comparison.expert_checks.items()} or None,
        "revisions": [
            vars(each) | {"row": items[each.row], "column": items[each.column]} for each in comparison.revisions
        ],
    }


def _reading(hierarchy: Hierarchy, weights: np.ndarray, ranks: np.ndarray) -> Message:
    leaves, order = hierarchy.leaves, ranking.leading_rows(ranks, 2)
    leaders = [leaf for leaf, rank in zip(leaves, ranks, strict=True) if rank == 1]
    if len(leaders) > 1 or len(leaves) == 1:
        winner = msg("First place, with a weight of {weight}: {names}.", names=listing(leaders), weight=weights.max())
    else:
        winner = msg(
            "“{leader}” ranks first with a weight of {weight}, which is {margin} ahead of “{runner_up}”.",
            leader=leaders[0],
            weight=weights[order[0]],
            margin=weights[order[0]] - weights[order[1]],
            runner_up=leaves[order[1]],
        )
    parent = hierarchy.least_consistent
    worst = hierarchy.comparisons[parent]
    if not worst.check.passes:
        provisional = msg(
            "As entered, the matrix under “{parent}” fails its check, so the weights are provisional.",
            parent=shown_name(parent),
        )
        return sentences(revision_sentence(worst), provisional, winner)
    return sentences(winner, msg("The judgments are consistent: the largest CR is {cr}, below 0.1.", cr=worst.check.cr))


METHOD = Method(
    id="ahp",
    name=msg("Analytic hierarchy process (AHP)"),
    summary=msg("Turns your pairwise judgments into weights or a choice, and checks that they hang together."),
    aliases=(
        *("AHP", "判断矩阵", "一致性检验", "和积法", "方根法", "特征值法", "对数最小二乘法", "层次总排序", "群决策"),
        *("pairwise comparison", "主观赋权", "权重", "weights"),
    ),
    options=Options,
    run=run,
    examples=AHP_EXAMPLES,
    table="optional",
)
