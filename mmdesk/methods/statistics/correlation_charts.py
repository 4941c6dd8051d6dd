"""Pictures of a correlation matrix."""

from __future__ import annotations

import math
import re
from itertools import combinations

import numpy as np

from mmdesk.core import statistics as core
from mmdesk.i18n import Text, msg, sentences
from mmdesk.report import Axis, Chart, Panel
from mmdesk.report.marks import HeatMap, Mark, Points, Segments

_MOST_COLUMNS = 8
_MOST_ROWS = 1_000
_FILLED_SHARE = 0.84


def heat_map(names: list[str], result: core.Correlations, name: Text) -> Chart:
    axis = Axis(categories=names)
    panel = Panel([HeatMap("coefficients", result.coefficients, limits=(-1, 1))], axis, axis)
    return Chart.of("heat_map", msg("Heat map: {name}", name=name), panel)


def scatter_matrix(names: list[str], x: np.ndarray, result: core.Correlations, *, is_partial: bool) -> Chart:
    """One panel holds all the small plots, so that 8 columns stay legible and draw as fast as one plot."""
    involved = list(dict.fromkeys(np.column_stack(result.strongest_pairs()).ravel().tolist()))
    shown = sorted(involved[:_MOST_COLUMNS])
    raw = msg("The points are the raw values, with nothing held fixed.") if is_partial else None
    if len(shown) == 2:
        a, b = shown
        panel = Panel([Points("values", x[:, a].copy(), x[:, b].copy())], Axis(names[a]), Axis(names[b]))
        return Chart.of("scatter", msg("Scatter plot"), panel, raw)

    rows = np.random.default_rng(0).choice(len(x), _MOST_ROWS, replace=False) if len(x) > _MOST_ROWS else slice(None)
    sample = x[rows][:, shown]
    offsets = _offsets(sample, sample)
    count = len(shown)
    above = np.where(np.tri(count, dtype=bool), np.nan, result.coefficients[np.ix_(shown, shown)])
    places = np.hstack([(a + offsets[:, a], b - offsets[:, b]) for a, b in combinations(range(count), 2)])
    marks: list[Mark] = [
        HeatMap("coefficients", above, limits=(-1, 1), has_key=False, tone="muted"),
        Points("values", *places),
        Segments("histograms", np.array([_histogram(offsets[:, i], i) for i in range(count)]), tone="strong"),
        Segments("frames", _frames(count), tone="muted"),
    ]
    categories = [names[index] for index in shown]
    ticks = [_ticks(column, 4 if count < 5 else 3) for column in sample.T]
    across = Axis(categories=categories, scale=[(a + at, text) for a in range(count) for at, text in ticks[a]])
    up = Axis(categories=categories, scale=[(b - at, text) for b in range(1, count) for at, text in ticks[b]])
    note = sentences(
        msg("Scatter plots are below the diagonal, histograms on it, and the coefficients above."),
        msg("The {count} columns of the strongest pairs are shown.", count=count) if count < len(involved) else None,
        msg("{count} rows drawn at random are shown.", count=_MOST_ROWS) if len(x) > _MOST_ROWS else None,
        raw,
    )
    panel = Panel(marks, across, up)
    return Chart("scatter", msg("Scatter matrix"), [panel], height_cm=min(15.0, 6.0 + 1.5 * count), note=note)


def _offsets(values: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """From the middle of a cell, which the sample fills but for a margin."""
    return ((values - sample.min(axis=0)) / np.maximum(np.ptp(sample, axis=0), 1e-300) - 0.5) * _FILLED_SHARE


def _ticks(column: np.ndarray, most: int) -> list[tuple[float, str]]:
    """Round numbers within the column's range, with their offsets."""
    low, high = column.min(), column.max()
    if high - low <= 1e-12 * abs(low):
        return []
    power = math.floor(math.log10(high - low)) - 1
    steps = np.array([2, 5, 10, 20, 50]) * 10.0**power
    choices = [step * np.arange(np.ceil(low / step), np.floor(high / step) + 1) for step in steps]
    coarsest = [values for values in choices if len(values) > 1][-1]
    values = next((values for values in choices if 1 < len(values) <= most), coarsest[[0, -1]])
    digits = np.clip(math.floor(math.log10(max(-low, high))) - power + 1, 6, 16)
    texts = [re.sub(r"e\+?(-?)0?", r"e\1", f"{value + 0.0:.{digits}g}").replace("-", "−") for value in values]
    return list(zip(_offsets(values, column).tolist(), texts, strict=True))


def _histogram(offsets: np.ndarray, place: int) -> np.ndarray:
    """Its outline within a cell of the diagonal. The vertical axis runs downward."""
    counts, edges = np.histogram(offsets, 10, (-_FILLED_SHARE / 2, _FILLED_SHARE / 2))
    heights = np.r_[0, np.repeat(counts / counts.max(), 2), 0] * _FILLED_SHARE
    return np.c_[place + np.repeat(edges, 2), place + 0.5 - heights]


def _frames(count: int) -> np.ndarray:
    borders = np.arange(count + 1) - 0.5
    borders[[0, -1]] += np.array([1, -1]) * 0.002 * count  # A line on the very edge would be clipped.
    upright = np.array([[(border, borders[0]), (border, borders[-1])] for border in borders])
    return np.concatenate([upright, upright[..., ::-1]])
