from __future__ import annotations

from typing import Annotated, Any, Literal

import numpy as np

from mmdesk.core import multivariate as core
from mmdesk.engine.progress import Progress
from mmdesk.i18n import Message, msg, sentences
from mmdesk.methods import BaseOptions, Example, Inputs, Method, fields
from mmdesk.methods.multivariate import loading_plots, presenting, reduction
from mmdesk.methods.multivariate.composite import COMPOSITE, COMPOSITE_SCORE, COST_COLUMNS, Composite
from mmdesk.methods.multivariate.reduction import Measures
from mmdesk.methods.multivariate.samples import CITIES, ECONOMY, LIVING
from mmdesk.methods.regression.second_table import blaming, read_new_rows
from mmdesk.methods.statistics.significance import VARIABLE
from mmdesk.report import Block, Cells, Chart, Formula, Reading, Report, TableBlock
from mmdesk.report.blocks import Remedy
from mmdesk.report.marks import Segments
from mmdesk.tables import Table

MOST_COLUMNS = 1_000
_SYMBOL = r"\mathrm{PC}"
_MOST_DESCRIBED = 4
_MOST_EQUATIONS = 8


class Options(BaseOptions):
    columns: Annotated[
        list[str],
        fields.Columns(msg("Columns"), msg("Correlated measurements to sum up."), role="measure", at_least=2),
    ]
    label: Annotated[str | None, fields.LABEL] = None
    cost_columns: Annotated[list[str] | None, COST_COLUMNS] = None
    components: Annotated[
        int | None,
        fields.Integer(msg("Components to keep"), msg("Leave it automatic to follow the rule below."), at_least=1),
    ] = None
    retention: Annotated[
        Literal["cumulative", "kaiser"],
        fields.Choice(
            msg("Rule for the number kept"),
            msg("The report also says what the other rule would keep. SPSS uses Kaiser's."),
            {"cumulative": msg("Enough cumulative variance"), "kaiser": msg("Eigenvalues above 1 (Kaiser)")},
            when=fields.When("components", None),
        ),
    ] = "cumulative"
    variance_threshold: Annotated[
        float,
        fields.Number(
            msg("Variance to keep"),
            msg("The fewest components that reach this share are kept."),
            above=0,
            at_most=1,
            when=fields.When("retention", "cumulative"),
        ),
    ] = 0.8
    standardize: Annotated[
        bool,
        fields.Flag(
            msg("Standardize"),
            msg("Unticked, the covariance matrix is used, which suits only columns in one unit."),
            advanced=True,
        ),
    ] = True
    whiten: Annotated[
        bool,
        fields.Flag(msg("Scale saved scores to variance 1"), msg("This is how SPSS saves its scores."), advanced=True),
    ] = False
    composite: Annotated[bool | None, COMPOSITE] = None
    new_data: Annotated[
        Table | None,
        fields.OtherTable(
            msg("Also score this table"), msg("Its columns of the same names get these components."), advanced=True
        ),
    ] = None


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    measures = reduction.read_measures(inputs, options.columns, options.cost_columns, options.label, MOST_COLUMNS)
    rows, columns = measures.rows, measures.columns
    reduction.refuse_too_many(options.components, min(rows.n - 1, len(columns)), "components")
    model = core.principal_components(measures.x, standardize=options.standardize)
    progress.report(0.5)
    suitability = reduction.check_suitability(inputs, measures, model.correlations())
    _warn_of_scales(inputs, options, model)
    by_rule = {
        "cumulative": core.fewest_reaching(model.shares, options.variance_threshold),
        "kaiser": core.count_above_mean(model.eigenvalues),
    }
    kept = options.components or by_rule[options.retention]
    names = presenting.numbered("PC", kept)
    vectors, loadings, scores = model.eigenvectors[:, :kept], model.loadings(kept), model.scores(measures.x, kept)
    composite = Composite.of(
        measures,
        names,
        loadings=loadings,
        variances=model.eigenvalues[:kept],
        coefficients=vectors,
        scores=scores,
        wanted=options.composite,
    )
    composite.warn(inputs, "pca")
    saved = presenting.by_row(rows, names, model.whitened(scores) if options.whiten else scores)
    new_scores, new_blocks = _score_new_rows(inputs, options, model, composite)
    rebuilt = presenting.by_row(rows, columns, model.rebuilt(scores) * measures.signs)
    reading = sentences(
        reduction.suitability_sentence(suitability),
        *_kept_sentences(options, model, kept, by_rule),
        *(
            msg("{name} is led by {columns}.", name=name, columns=presenting.leading_columns(measures.marked, column))
            for name, column in zip(names[:_MOST_DESCRIBED], loadings.T, strict=False)
        ),
        composite.sentence(),
    )
    return Report(
        data={
            **reduction.suitability_values(measures, suitability),
            "components": kept,
            "eigenvalues": model.eigenvalues,
            "explained_ratio": model.shares,
            "cumulative_ratio": model.shares.cumsum(),
            "eigenvectors": presenting.nested(columns, names, vectors),
            "loadings": presenting.nested(columns, names, loadings),
            "communalities": presenting.keyed(columns, np.sum(loadings**2, axis=1)),
            "scores": saved,
            "new_scores": new_scores,
            **composite.values(),
        },
        blocks=[
            Reading(reading),
            *reduction.suitability_tables(suitability),
            reduction.eigenvalue_table(model.eigenvalues, kept),
            reduction.scree_chart(model.eigenvalues, kept),
            *_component_blocks(measures, options, names, loadings, vectors),
            presenting.loading_heat_map(measures.marked, names, loadings),
            *_biplot(measures, model),
            *composite.blocks(_SYMBOL),
            *new_blocks,
        ],
        columns=[*presenting.saved_columns(saved), *composite.saved_columns()],
        table=presenting.labeled_table(inputs.table, options.label, rebuilt),
        offers=composite.offers("pca"),
    )


def _warn_of_scales(inputs: Inputs, options: Options, model: core.Components) -> None:
    if not options.standardize and model.stds.max() > 10 * model.stds.min():
        text = msg(
            "“{largest}” varies {ratio} times as much as “{smallest}”, so without standardizing it takes over.",
            largest=options.columns[model.stds.argmax()],
            smallest=options.columns[model.stds.argmin()],
            ratio=round(model.stds.max() / model.stds.min(), 1),
        )
        inputs.warn("scales_differ", text, Remedy(msg("Standardize"), "pca", {"standardize": True}))


def _kept_sentences(options: Options, model: core.Components, kept: int, by_rule: dict[str, int]) -> list[Message]:
    result = msg(
        "Of {total} components, {kept} {kept:is|are} kept, with {share:percent} of the variance.",
        kept=kept,
        total=len(model.eigenvalues),
        share=model.shares[:kept].sum(),
    )
    rules = msg(
        "Reaching {threshold:percent} takes {cumulative}; Kaiser's rule (eigenvalues above their mean) keeps {kaiser}.",
        threshold=options.variance_threshold,
        **by_rule,
    )
    return [result, rules]


def _component_blocks(
    measures: Measures, options: Options, names: list[str], loadings: np.ndarray, vectors: np.ndarray
) -> list[Block]:
    variables = Cells(VARIABLE, measures.marked)
    communalities = Cells(reduction.COMMUNALITY, np.sum(loadings**2, axis=1))
    symbol = "z" if options.standardize else "x"
    lines = [
        line
        for number, vector in enumerate(vectors.T[:_MOST_EQUATIONS], start=1)
        for line in presenting.symbol_lines(f"{_SYMBOL}_{{{number}}}", vector, symbol)
    ]
    key = presenting.symbols_note(symbol, measures.marked)
    meaning = msg("In z-scores: {key}.", key=key) if options.standardize else msg("Less their means: {key}.", key=key)
    if len(names) > _MOST_EQUATIONS:
        meaning = sentences(meaning, msg("The first {count} are written out.", count=_MOST_EQUATIONS))
    return [
        TableBlock(
            "loadings",
            msg("Component matrix (loadings)"),
            [variables, *presenting.matrix_cells(names, loadings), communalities],
            sentences(msg("A loading is a column's correlation with a component."), presenting.SIGN_NOTE),
        ),
        TableBlock(
            "eigenvectors",
            msg("Eigenvectors (coefficients of the components)"),
            [variables, *presenting.matrix_cells(names, vectors)],
            msg("The scores use these, not the loadings. SPSS divides its saved scores by the eigenvalue's root."),
        ),
        Formula("equations", msg("The components"), lines, note=meaning),
    ]


def _biplot(measures: Measures, model: core.Components) -> list[Chart]:
    scores, loadings = model.scores(measures.x, 2), model.loadings(2)
    if model.shares[1] < 1e-12:
        return []
    shown = loading_plots.longest(loadings)
    tips = loadings[shown] * np.min(np.abs(scores).max(axis=0) / np.abs(loadings).max(axis=0))
    under = [
        Segments("rays", np.stack([np.zeros_like(tips), tips], axis=1), tone="muted"),
        presenting.row_points(measures.row_names, scores[:, 0], scores[:, 1]),
    ]
    axes = presenting.share_axis("PC1", model.shares[0]), presenting.share_axis("PC2", model.shares[1])
    panel = loading_plots.named_panel(measures, shown, tips, under, scores, *axes)
    note = sentences(
        msg("Dots are the rows' scores. Rays are the columns' loadings, stretched to fit."),
        loading_plots.naming_note(measures, shown),
    )
    return [Chart("biplot", msg("Biplot of the first two components"), [panel], height_cm=11, note=note)]


def _score_new_rows(
    inputs: Inputs, options: Options, model: core.Components, composite: Composite
) -> tuple[dict[str, Any] | None, list[Block]]:
    if options.new_data is None:
        return None, []
    rows = read_new_rows(inputs, options.new_data, options.columns, at_least=1)
    with blaming("new_data"):
        x = rows.matrix(options.columns)
    scores = model.scores(x * composite.measures.signs, len(composite.dimensions))
    label = options.label if options.label in options.new_data else None
    cells = [rows.names(label).cells(), *presenting.matrix_cells(composite.dimensions, scores)]
    if composite.scores is not None:
        cells.append(Cells(COMPOSITE_SCORE, scores @ composite.weights))
    note = msg("With the means, standard deviations and eigenvectors of the first table.")
    values = presenting.by_row(rows, composite.dimensions, model.whitened(scores) if options.whiten else scores)
    return values, [TableBlock("new_scores", msg("Scores of the new rows"), cells, note)]


METHOD = Method(
    id="pca",
    name=msg("Principal component analysis"),
    summary=msg("Sums up many correlated columns in a few new ones, to chart, to model with, or to rank the rows."),
    aliases=("PCA", "KMO", "Bartlett", "scree plot", "降维", "碎石图", "方差贡献率", "主成分综合评价", "综合得分"),
    options=Options,
    run=run,
    examples=[Example({"columns": [*ECONOMY, *LIVING], "label": "City", "cost_columns": ["Smog level"]}, CITIES)],
)
