"""The rows to cluster, the space they are clustered in, and the options that say so."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from mmdesk.core import clustering as core
from mmdesk.core import learning, statistics
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Text, listing, msg
from mmdesk.methods import BaseOptions, Inputs, RowNames, Rows, fields
from mmdesk.methods.learning.noise import NoiseOptions, NoiseResult
from mmdesk.methods.learning.options import STANDARDIZE


class _CloudOptions(BaseOptions):
    columns: Annotated[
        list[str], fields.Columns(msg("Columns"), msg("The measures by which rows are alike or not."), role="measure")
    ]
    label: Annotated[str | None, fields.LABEL] = None
    standardize: Annotated[bool, replace(STANDARDIZE, advanced=False)] = True


class ClusterOptions(NoiseOptions, _CloudOptions):
    seed: Annotated[int, fields.SEED] = 0


@dataclass(frozen=True)
class Cloud:
    """The rows to cluster."""

    columns: list[str]
    rows: Rows
    names: RowNames
    raw: np.ndarray
    varies: np.ndarray
    space: np.ndarray
    """The columns that vary, standardized if asked."""

    @property
    def varying_columns(self) -> list[str]:
        return [name for name, does in zip(self.columns, self.varies, strict=True) if does]


def read_cloud(inputs: Inputs, options: ClusterOptions) -> Cloud:
    rows = inputs.complete_rows(options.columns, at_least=3)
    raw = rows.matrix(options.columns)
    varies = np.ptp(raw, axis=0) > np.maximum(1e-15 * np.abs(raw).max(axis=0), 1e-100)
    if not varies.any():
        raise InputError(msg("Every row is the same in these columns. Choose columns whose values differ."), "columns")
    if constant := [name for name, does in zip(options.columns, varies, strict=True) if not does]:
        inputs.warn(
            "constant_column", msg("Left out of the distances, being constant: {columns}.", columns=listing(constant))
        )
    space = statistics.z_scores(raw[:, varies]) if options.standardize else raw[:, varies]
    return Cloud(options.columns, rows, rows.names(options.label), raw, varies, np.ascontiguousarray(space))


def flatten(cloud: Cloud) -> tuple[np.ndarray, tuple[Text, Text]]:
    """The rows in a plane, and the names of its axes: the columns themselves, or two principal components."""
    columns, raw = cloud.varying_columns, cloud.raw[:, cloud.varies]
    if len(columns) == 1:
        return np.column_stack([cloud.rows.row_numbers, raw]), (msg("Row"), columns[0])
    if len(columns) == 2:
        return raw, (columns[0], columns[1])
    projection = core.principal_scores(cloud.space)
    first, second = (
        msg(
            "Principal component {number} ({share:percent})",
            number=number,
            share=projection.variance_shares[number - 1],
        )
        for number in (1, 2)
    )
    return projection.scores[:, :2], (first, second)


def noise_test(
    cloud: Cloud,
    options: ClusterOptions,
    labels: np.ndarray,
    cluster: Callable[[np.ndarray], np.ndarray],
    progress: Progress,
) -> NoiseResult | None:
    """`cluster` gives the labels for a disturbed space."""
    if not options.noise_levels:
        return None

    def change(copies: np.ndarray) -> np.ndarray:
        spaces = [statistics.z_scores(copy) if options.standardize else copy for copy in copies]
        return np.array([core.reassigned(labels, cluster(np.ascontiguousarray(space))) for space in spaces])

    raw, noise = cloud.raw[:, cloud.varies], options.noise(options.seed)
    changes = learning.noise_test(raw, raw, np.ones(raw.shape[1], dtype=bool), change, noise, progress)
    return NoiseResult(noise, changes, cloud.rows, cloud.names, msg("Share of runs in another cluster"))


def refuse_excess_k(k: int | None, distinct: int) -> None:
    if k is not None and k > distinct:
        message = msg("K is {k}, but there are only {count} different rows. Choose a smaller K.", k=k, count=distinct)
        raise InputError(message, "k")
