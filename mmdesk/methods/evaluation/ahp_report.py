"""The tables, charts and formulas of an AHP report."""

from __future__ import annotations

import numpy as np

from mmdesk.core import evaluation as core
from mmdesk.i18n import Message, msg, sentences
from mmdesk.methods.evaluation import ranking
from mmdesk.methods.evaluation.hierarchy import WAYS, Comparison, Hierarchy, Way
from mmdesk.methods.evaluation.judgments import judgment_text, shown_name
from mmdesk.report import Axis, Cells, Chart, Formula, Panel, TableBlock
from mmdesk.report.marks import Diagram, Edge, Line, Mark, Node, Rule
from mmdesk.report.printing import display_width

ITEM = msg("Item", "hierarchy")
GLOBAL_WEIGHT = msg("Global weight")
_VERDICT = msg("Consistency check")
_MATRIX = msg("Judgment matrix")
_PASSES, _FAILS = msg("Passes"), msg("Fails")
_MOST_ABREAST = 7
_MOST_ON_A_LEVEL = 30
_MOST_LINES = 8
_MOST_PANELS = 9
_WEIGHT_LINES = {
    "eigenvector": r"A w = \lambda_{\max} w, \quad \sum_{i=1}^{n} w_i = 1",
    "arithmetic": r"w_i = \frac{1}{n} \sum_{j=1}^{n} \frac{a_{ij}}{\sum_{k=1}^{n} a_{kj}}",
    "geometric": r"w_i = \frac{g_i}{\sum_{k=1}^{n} g_k}, \quad g_i = \left(\prod_{j=1}^{n} a_{ij}\right)^{1/n}",
}


def diagram(hierarchy: Hierarchy) -> Chart:
    """Top down as in the textbooks, or left to right where a level is too wide for that."""
    levels = [names[:_MOST_ON_A_LEVEL] for names in hierarchy.levels]
    widest = max(map(len, levels))
    is_upright = widest <= _MOST_ABREAST
    heaviest = max(hierarchy.weights[leaf] for leaf in hierarchy.leaves)
    nodes: dict[str, Node] = {}
    for depth, names in enumerate(levels):
        for place, name in enumerate(names):
            weight, along = hierarchy.weights[name], (place + 0.5) / len(names)
            parts = {"name": name, "weight": weight}
            text = Message("{name}\n{weight:fixed}" if is_upright else "{name} {weight:fixed}", parts)
            x, y = (along, -depth) if is_upright else (depth, -along)
            is_leader = weight > heaviest - 1e-10 and name not in hierarchy.comparisons
            nodes[name] = Node(text if depth else shown_name(name), x, y, strong=is_leader)
    places = {name: place for place, name in enumerate(nodes)}
    edges = [
        Edge(places[parent], places[item], arrow=False)
        for parent, comparison in hierarchy.comparisons.items()
        for item in comparison.items
        if parent in places and item in places
    ]
    is_cut = len(nodes) < len(hierarchy.weights)
    return Chart(
        "hierarchy",
        msg("The hierarchy with global weights"),
        [Panel([Diagram("hierarchy", list(nodes.values()), edges)])],
        height_cm=min(22.0, sum(map(_level_height, levels)) if is_upright else 1 + 0.7 * widest),
        note=msg("The first {count} of each level are shown.", count=_MOST_ON_A_LEVEL) if is_cut else None,
    )


def _level_height(names: list[str]) -> float:
    """In centimeters. Long names wrap, and their edges then need more room too."""
    return 2.3 + 0.6 * min(len(names) * max(map(display_width, names)) // 60, 3)


def ordering_table(hierarchy: Hierarchy, ranks: np.ndarray) -> TableBlock:
    leaves = hierarchy.leaves
    columns, note = [Cells(ITEM, leaves)], None
    if hierarchy.has_alternatives:
        for name in hierarchy.comparisons[hierarchy.top].items:
            header = msg("{column} ({weight:percent})", column=name, weight=hierarchy.weights[name])
            columns.append(Cells(header, hierarchy.leaf_weights(name)))
        note = msg("Each criterion's column holds the weights under it alone; its own weight is in the header.")
    elif len(hierarchy.comparisons) > 1:
        parents = {item: parent for parent, each in hierarchy.comparisons.items() for item in each.items}
        above = np.array([hierarchy.weights[parents[leaf]] for leaf in leaves])
        local = [hierarchy.comparisons[parents[leaf]] for leaf in leaves]
        columns = [
            Cells(msg("Criterion", "hierarchy"), [shown_name(parents[leaf]) for leaf in leaves]),
            Cells(msg("Criterion's weight"), above),
            *columns,
            Cells(
                msg("Local weight"),
                [each.by_item(each.weights)[leaf] for each, leaf in zip(local, leaves, strict=True)],
            ),
        ]
    columns += [Cells(GLOBAL_WEIGHT, hierarchy.leaf_weights(hierarchy.top)), Cells(ranking.RANK, ranks)]
    return TableBlock("total_ordering", msg("Total ordering"), columns, note)


def sensitivity_chart(hierarchy: Hierarchy) -> list[Chart]:
    """A score is linear in one criterion's weight while the others keep their proportions, so two ends suffice."""
    top = hierarchy.comparisons[hierarchy.top]
    if not hierarchy.has_alternatives or len(top.items) < 2:
        return []
    under = np.array([hierarchy.leaf_weights(name) for name in top.items])
    shown = np.argsort(-(top.weights @ under), kind="stable")[:_MOST_LINES]
    panels = []
    for place in np.sort(np.argsort(-top.weights, kind="stable")[:_MOST_PANELS]):
        others = np.where(np.arange(len(top.items)) == place, 0, top.weights)
        ends = np.array([others @ under / others.sum(), under[place]])
        marks: list[Mark] = [
            Line(f"leaf_{leaf}", [0, 1], ends[:, leaf], markers=False, label=hierarchy.leaves[leaf]) for leaf in shown
        ]
        marks.append(Rule("now", "x", top.weights[place], tone="muted"))
        panels.append(
            Panel(marks, Axis(msg("Criterion's weight"), low=0, high=1), Axis(ranking.SCORE), top.items[place])
        )
    note = msg("The upright line marks the present weight. Where two lines cross, those alternatives change places.")
    title = msg("Scores as each criterion's weight runs from 0 to 1")
    return [Chart("sensitivity", title, panels, share_x=True, share_y=True, note=note)]


def consistency_tables(hierarchy: Hierarchy) -> list[TableBlock]:
    checks = [each.check for each in hierarchy.comparisons.values()]
    columns = [
        Cells(_MATRIX, list(map(shown_name, hierarchy.comparisons))),
        Cells("n", [len(each.items) for each in hierarchy.comparisons.values()]),
        Cells("λmax", [check.lambda_max for check in checks]),
        *_check_cells(checks),
    ]
    tables = [TableBlock("consistency", msg("Consistency of each matrix"), columns, msg("CR below 0.1 passes."))]
    if len(hierarchy.comparisons) > 1:
        checks = hierarchy.level_checks()
        levels = Cells(msg("Level", "hierarchy"), np.arange(1, len(checks) + 1))
        tables.append(TableBlock("levels", msg("Consistency of the total ordering"), [levels, *_check_cells(checks)]))
    return tables


def matrix_table(parent: str, comparison: Comparison) -> TableBlock:
    name, items, check = shown_name(parent), comparison.items, comparison.check
    columns = [
        Cells(item, list(map(judgment_text, cells))) for item, cells in zip(items, comparison.matrix.T, strict=True)
    ]
    note = sentences(
        msg(
            "λmax = {value}, CI = {ci}, RI = {ri}, CR = {cr}.",
            value=check.lambda_max,
            ci=check.ci,
            ri=check.ri,
            cr=check.cr,
        ),
        msg(
            "The hand estimate of λmax, the mean of Aw/w, is {value}.",
            value=np.mean(comparison.matrix @ comparison.weights / comparison.weights),
        ),
        msg("The geometric mean of {count} experts.", count=len(comparison.experts))
        if comparison.expert_checks
        else None,
    )
    cells = [Cells(name, items), *columns, Cells(ranking.WEIGHT, comparison.weights)]
    return TableBlock(f"matrix:{parent}", msg("Judgment matrix under “{parent}”", parent=name), cells, note)


def expert_table(hierarchy: Hierarchy) -> list[TableBlock]:
    rows = [
        (shown_name(parent), expert, check)
        for parent, comparison in hierarchy.comparisons.items()
        for expert, check in comparison.expert_checks.items()
    ]
    if not rows:
        return []
    parents, experts, checks = map(list, zip(*rows, strict=True))
    columns = [Cells(_MATRIX, parents), Cells(msg("Expert"), experts), *_check_cells(checks)]
    return [TableBlock("experts", msg("Each expert's consistency"), columns)]


def revision_table(hierarchy: Hierarchy) -> list[TableBlock]:
    rows = [
        (shown_name(parent), comparison.items[each.row], comparison.items[each.column], each)
        for parent, comparison in hierarchy.comparisons.items()
        for each in comparison.revisions
    ]
    if not rows:
        return []
    parents, row_items, column_items, revisions = map(list, zip(*rows, strict=True))
    columns = [
        Cells(_MATRIX, parents),
        Cells(msg("Row item"), row_items),
        Cells(msg("Column item"), column_items),
        Cells(msg("As entered"), [judgment_text(each.current) for each in revisions]),
        Cells(msg("Suggested"), [judgment_text(each.suggested) for each in revisions]),
        Cells(msg("CR afterward"), [each.cr for each in revisions]),
    ]
    note = msg("This is advice: the results use the matrix as entered.")
    return [TableBlock("revisions", msg("Suggested revisions"), columns, note)]


def ways_table(hierarchy: Hierarchy) -> TableBlock:
    comparisons = hierarchy.comparisons
    columns = [
        Cells(_MATRIX, [shown_name(parent) for parent, each in comparisons.items() for _ in each.items]),
        Cells(ITEM, [item for each in comparisons.values() for item in each.items]),
        *(
            Cells(name, np.concatenate([each.weights_by_way[way] for each in comparisons.values()]))
            for way, name in WAYS.items()
        ),
    ]
    return TableBlock("ways", msg("Local weights by the three methods"), columns)


def formulas(hierarchy: Hierarchy, way: Way) -> list[Formula]:
    ratio = r"\mathrm{CI} = \frac{\lambda_{\max} - n}{n - 1}, \quad \mathrm{CR} = \frac{\mathrm{CI}}{\mathrm{RI}}"
    blocks = [Formula("weighting", WAYS[way], [_WEIGHT_LINES[way]]), Formula("ratio", _VERDICT, [ratio])]
    if any(each.expert_checks for each in hierarchy.comparisons.values()):
        line = r"a_{ij} = \left(\prod_{k=1}^{m} a_{ij}^{(k)}\right)^{1/m}"
        blocks.insert(0, Formula("merging", msg("Merging m experts"), [line]))
    if len(hierarchy.comparisons) > 1:
        line = r"W_i = \sum_j W_j w_{ij}, \quad \mathrm{CR} = \frac{\sum_j W_j \mathrm{CI}_j}{\sum_j W_j \mathrm{RI}_j}"
        note = msg("W is a global weight, j runs over the level above, and w is a local weight.")
        blocks.append(Formula("ordering", msg("Total ordering"), [line], note=note))
    return blocks


def _check_cells(checks: list[core.Consistency]) -> list[Cells]:
    return [
        Cells("CI", [check.ci for check in checks]),
        Cells("RI", [check.ri for check in checks]),
        Cells("CR", [check.cr for check in checks]),
        Cells(_VERDICT, [_PASSES if check.passes else _FAILS for check in checks]),
    ]
