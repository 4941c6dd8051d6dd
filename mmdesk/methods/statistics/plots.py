"""Q-Q plots and histograms, which several methods share."""

import numpy as np

from mmdesk.core import statistics as core
from mmdesk.i18n import Text, msg
from mmdesk.report import Axis, Panel
from mmdesk.report.marks import Band, Histogram, Line, Points

DENSITY = msg("Probability density")


def qq_panel(values: np.ndarray, name: Text, title: Text | None = None) -> Panel:
    """A normal Q-Q plot with the line through the quartiles and its 95% band."""
    plot = core.normal_quantiles(values)
    marks = [
        Band("qq_band", plot.expected, plot.line - plot.margin, plot.line + plot.margin, tone="muted"),
        Line("qq_line", plot.expected, plot.line, markers=False, dashed=False, tone="muted"),
        Points("values", plot.expected, plot.observed),
    ]
    return Panel(marks, Axis(msg("Normal quantile")), Axis(name), title)


def density_histogram(values: np.ndarray) -> Histogram:
    """Gray, and of area 1, to lie under density curves."""
    edges = core.bin_edges(values)
    return Histogram("histogram", edges, np.histogram(values, edges, density=True)[0], tone="muted")
