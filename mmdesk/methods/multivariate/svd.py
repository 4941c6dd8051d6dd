from __future__ import annotations

from typing import Annotated

import numpy as np

from mmdesk.core import multivariate as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, msg, optional_sentences, sentences
from mmdesk.methods import BaseOptions, Example, Inputs, Method, RowNames, fields
from mmdesk.methods.multivariate import presenting, reduction
from mmdesk.methods.multivariate.samples import DAILY_LOADS
from mmdesk.methods.statistics import checks
from mmdesk.methods.statistics.significance import VARIABLE
from mmdesk.report import Axis, Cells, Chart, Formula, Panel, Reading, Report, TableBlock
from mmdesk.report.blocks import Remedy
from mmdesk.report.marks import Bars, HeatMap, Line, Mark, Rule

MOST_COLUMNS = 2_000
DIMENSION = msg("Dimension")
SINGULAR_VALUE = msg("Singular value")
CUMULATIVE_ENERGY = msg("Cumulative energy")
_MOST_BARS = 30
_MOST_MAPPED_ROWS = 300
_LINES = (
    r"A = U \Sigma V^{T}, \quad A_k = \sum_{j=1}^{k} \sigma_j u_j v_j^{T}",
    r"E_k = \frac{\sum_{j=1}^{k} \sigma_j^2}{\sum_{j} \sigma_j^2}",
)


class Options(BaseOptions):
    columns: Annotated[
        list[str], fields.Columns(msg("Columns"), msg("The matrix to decompose, with no empty cell."), role="measure")
    ]
    label: Annotated[str | None, fields.LABEL] = None
    rank: Annotated[
        int | None,
        fields.Integer(msg("Rank to keep"), msg("Automatic keeps the fewest that reach the energy below."), at_least=1),
    ] = None
    energy: Annotated[
        float,
        fields.Number(
            msg("Energy to keep"),
            msg("A share of the sum of the squared singular values."),
            above=0,
            at_most=1,
            when=fields.When("rank", None),
        ),
    ] = 0.9
    center: Annotated[
        bool,
        fields.Flag(msg("Subtract the column means"), msg("They are added back in the reconstruction.")),
    ] = False


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    columns = options.columns
    checks.refuse_many_columns(columns, MOST_COLUMNS, "columns")
    for name in columns:
        inputs.refuse_gaps(name)
    rows = inputs.complete_rows(columns)
    matrix, row_names = rows.matrix(columns), rows.names(options.label)
    _refuse_zeros(matrix, options)
    reduction.refuse_too_many(options.rank, min(matrix.shape), "rank")
    found = core.decompose(matrix, center=options.center)
    progress.report(0.7)
    shares = found.energy_shares
    enough = found.numerical_rank if options.energy == 1 else core.fewest_reaching(shares, options.energy)
    rank = options.rank or enough
    if not options.center and (in_means := core.energy_in_means(matrix)) > 0.9:
        text = msg(
            "The columns' means hold {share:percent} of the energy, so the first dimension is just the average level.",
            share=in_means,
        )
        inputs.warn("mean_dominated", text, Remedy(msg("Subtract the column means"), "svd", {"center": True}))

    names, approximation = presenting.numbered("S", rank), found.approximation(rank)
    scores = presenting.by_row(rows, names, found.scores(rank))
    reconstruction = presenting.by_row(rows, columns, approximation)
    vectors = [Cells(VARIABLE, columns), *presenting.matrix_cells(names, found.right[:, :rank])]
    return Report(
        data={
            "singular_values": found.singular_values,
            "energy_ratio": shares,
            "cumulative_energy": shares.cumsum(),
            "rank": rank,
            "numerical_rank": found.numerical_rank,
            "relative_error": found.relative_error(rank),
            "storage_ratio": found.storage_ratio(rank),
            "right_vectors": presenting.nested(columns, names, found.right[:, :rank]),
            "left_vectors": presenting.by_row(rows, names, found.left[:, :rank]),
            "scores": scores,
            "reconstruction": reconstruction,
            "n": rows.n,
        },
        blocks=[
            Reading(_reading(found, rank, options)),
            _energy_table(found, rank),
            _energy_chart(found, rank, options),
            _heat_maps(row_names, columns, matrix, approximation, found.offsets),
            *_row_chart(row_names, found),
            TableBlock("right_vectors", msg("Right singular vectors V"), vectors, presenting.SIGN_NOTE),
            TableBlock(
                "scores",
                msg("Scores of the rows, UΣ"),
                [row_names.cells(), *presenting.matrix_cells(names, found.scores(rank))],
            ),
            Formula("decomposition", msg("The decomposition, its rank-k approximation and the energy kept"), _LINES),
        ],
        columns=presenting.saved_columns(scores),
        table=presenting.labeled_table(inputs.table, options.label, reconstruction),
    )


def _refuse_zeros(matrix: np.ndarray, options: Options) -> None:
    if not matrix.any():
        raise InputError(msg("Every cell is zero, so there is nothing to decompose. Choose other columns."), "columns")
    if options.center and not np.ptp(matrix, axis=0).any():
        raise InputError(msg("No column varies, so every cell is zero once the means are subtracted."), "center")


def _reading(found: core.Decomposition, rank: int, options: Options) -> Message:
    size = msg(
        "The {rows} × {columns} matrix has rank {full}.",
        rows=len(found.left),
        columns=len(found.right),
        full=found.numerical_rank,
    )
    result = msg(
        "Its rank-{rank} approximation keeps {energy:percent} of the energy, with a relative error of {error:percent}, "
        "and takes {storage:percent} as many numbers to store.",
        rank=rank,
        energy=found.energy_shares[:rank].sum(),
        error=round(found.relative_error(rank), 12),
        storage=found.storage_ratio(rank),
    )
    return sentences(msg("The column means were subtracted first.") if options.center else None, size, result)


def _energy_table(found: core.Decomposition, rank: int) -> TableBlock:
    cells = [
        Cells(DIMENSION, np.arange(1, len(found.singular_values) + 1)),
        Cells(SINGULAR_VALUE, found.singular_values),
        Cells(msg("Share of energy"), found.energy_shares, "percent"),
        Cells(CUMULATIVE_ENERGY, found.energy_shares.cumsum(), "percent"),
    ]
    note = sentences(msg("Those kept are in bold."), msg("Energy is the share of Σσ², not of Σσ."))
    return TableBlock("energy", msg("Singular values and energy"), cells, note, strong_rows=list(range(rank)))


def _energy_chart(found: core.Decomposition, rank: int, options: Options) -> Chart:
    shown = found.singular_values[: max(_MOST_BARS, rank + 5)]
    numbers = np.arange(1, len(shown) + 1)
    cumulative = found.energy_shares.cumsum()[: len(shown)]
    marks: list[Mark] = [
        Bars("singular_values", shown, numbers.astype(float), label=SINGULAR_VALUE),
        Line("cumulative", numbers, cumulative, label=CUMULATIVE_ENERGY, secondary=True),
    ]
    if options.rank is None:
        marks.append(Rule("threshold", "y", options.energy, label=msg("Energy to keep"), tone="muted", secondary=True))
    shares = Axis(CUMULATIVE_ENERGY, low=0, high=1.05, percent=True)
    panel = Panel(marks, Axis(DIMENSION, whole=True, low=0.4), Axis(SINGULAR_VALUE), secondary=shares)
    return Chart.of("energy_chart", msg("Singular values and energy"), panel)


def _heat_maps(
    row_names: RowNames, columns: list[str], matrix: np.ndarray, approximation: np.ndarray, offsets: np.ndarray
) -> Chart:
    shown = np.unique(np.linspace(0, len(matrix) - 1, min(len(matrix), _MOST_MAPPED_ROWS)).astype(int))
    maps = {
        msg("Original matrix"): matrix[shown] - offsets,
        msg("Reconstruction"): approximation[shown] - offsets,
        msg("Their difference"): matrix[shown] - approximation[shown],
    }
    reach = max(float(np.abs(cells).max()) for cells in maps.values())
    down = Axis(row_names.header, row_names.pick(shown))
    panels = [
        Panel(
            [HeatMap("cells", cells, limits=(-reach, reach), annotate=False, has_key=index == len(maps) - 1)],
            Axis(categories=columns),
            down,
            title,
        )
        for index, (title, cells) in enumerate(maps.items())
    ]
    notes = [
        msg("The first two are shown less the column means.") if offsets.any() else None,
        msg("{count} evenly spaced rows are shown.", count=len(shown)) if len(shown) < len(matrix) else None,
    ]
    note = optional_sentences(*notes)
    title = msg("The matrix and its approximation, on one scale")
    return Chart("heat_maps", title, panels, share_x=True, share_y=True, height_cm=8, note=note)


def _row_chart(row_names: RowNames, found: core.Decomposition) -> list[Chart]:
    if found.numerical_rank < 2:
        return []
    axes = [presenting.share_axis(f"S{index + 1}", found.energy_shares[index]) for index in (0, 1)]
    panel = Panel([presenting.row_points(row_names, *found.scores(2).T)], axes[0], axes[1])
    return [Chart.of("rows", msg("The rows on the first two dimensions"), panel)]


METHOD = Method(
    id="svd",
    name=msg("Singular value decomposition"),
    summary=msg("Approximates a matrix by a few patterns, to compress it, remove noise or see its structure."),
    aliases=("SVD", "low-rank approximation", "低秩近似", "矩阵分解", "降噪", "数据压缩"),
    options=Options,
    run=run,
    examples=[Example({"columns": ["00-02h..22-24h"], "label": "Day number", "center": True}, DAILY_LOADS)],
)
