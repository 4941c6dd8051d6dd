"""The fitted distributions in words, formulas and charts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from mmdesk.core import statistics as core
from mmdesk.i18n import msg
from mmdesk.methods.statistics.plots import DENSITY, density_histogram
from mmdesk.report import Axis, Chart, Formula, Panel, latex
from mmdesk.report.marks import Line, Points

NAMES = {
    "normal": msg("Normal", "distribution"),
    "lognormal": msg("Lognormal", "distribution"),
    "uniform": msg("Uniform", "distribution"),
    "triangular": msg("Triangular", "distribution"),
    "exponential": msg("Exponential", "distribution"),
    "gamma": msg("Gamma", "distribution"),
    "weibull": msg("Weibull", "distribution"),
}
PARAMETERS = {
    "normal": msg("mean, standard deviation"),
    "lognormal": msg("mean and standard deviation of ln x"),
    "uniform": msg("low end, high end"),
    "triangular": msg("low end, mode, high end"),
    "exponential": msg("mean (not the rate)"),
    "gamma": msg("shape, scale"),
    "weibull": msg("shape, scale"),
}
SHAPES = {
    "normal": msg("It is symmetric, and values far from the mean are rare."),
    "lognormal": msg("It is positive and skewed to the right, as when effects multiply; its mean is above its median."),
    "uniform": msg("All values between its ends are equally likely, and none beyond them can occur."),
    "triangular": msg("It has one likeliest value, and none beyond its ends can occur."),
    "exponential": msg("Small values are the commonest, as with waits between random events."),
    "gamma": msg("It is positive and skewed to the right, the less so the larger its shape."),
    "weibull": msg("Read as a lifetime, a shape above 1 means wearing out, and one below 1 early failures."),
}
CUMULATIVE = msg("Cumulative probability")
_GRID_POINTS = 400


def density_formula(name: str, parameters: Mapping[str, float], digits: int) -> Formula:
    def number(value: float) -> str:
        return latex.number(value, digits)

    def bell(variable: str, factor: str, mean: float, std: float) -> str:
        z = rf"\frac{{{variable} {latex.signed(-mean, digits)}}}{{{number(std)}}}"
        height = rf"\frac{{1}}{{{number(std)} {factor} \sqrt{{2\pi}}}}"
        return rf"f(x) = {height} \exp\left(-\frac{{1}}{{2}} \left({z}\right)^2\right)"

    def between(low: float, high: float) -> str:
        return rf", \quad {number(low)} \leq x \leq {number(high)}"

    a, *rest = parameters.values()
    b = rest[0] if rest else a
    scaled = rf"\left(\frac{{x}}{{{number(b)}}}\right)"
    if name == "normal":
        lines = [bell("x", "", a, b)]
    elif name == "lognormal":
        lines = [bell(r"\ln x", "x", a, b) + r", \quad x > 0"]
    elif name == "uniform":
        lines = [rf"f(x) = \frac{{1}}{{{number(b - a)}}}" + between(a, b)]
    elif name == "triangular":
        low, mode, high = parameters.values()
        rising = rf"f(x) = \frac{{2 \left(x {latex.signed(-low, digits)}\right)}}"
        falling = rf"f(x) = \frac{{2 \left({number(high)} - x\right)}}"
        lines = [
            f"{numerator}{{{number((high - low) * (end - start))}}}{between(start, end)}"
            for numerator, start, end in ((rising, low, mode), (falling, mode, high))
            if start < end
        ]
    elif name == "exponential":
        lines = [rf"f(x) = \frac{{1}}{{{number(a)}}} \exp\left(-\frac{{x}}{{{number(a)}}}\right), \quad x \geq 0"]
    elif name == "gamma":
        height = rf"\frac{{1}}{{{number(b)} \, \Gamma\left({number(a)}\right)}}"
        decay = rf"\exp\left(-\frac{{x}}{{{number(b)}}}\right)"
        lines = [rf"f(x) = {height} {scaled}^{{{number(a - 1)}}} {decay}, \quad x > 0"]
    else:
        decay = rf"\exp\left(-{scaled}^{{{number(a)}}}\right)"
        lines = [rf"f(x) = \frac{{{number(a)}}}{{{number(b)}}} {scaled}^{{{number(a - 1)}}} {decay}, \quad x > 0"]
    return Formula("density", msg("Density of the best fit: {name}", name=NAMES[name]), lines)


def density_chart(column: str, x: np.ndarray, fits: Sequence[core.DistributionFit]) -> Chart:
    histogram = density_histogram(x)
    grid = np.linspace(histogram.edges[0], histogram.edges[-1], _GRID_POINTS)
    # A density may rise without limit near 0, which would flatten everything else.
    ceiling = 1.6 * histogram.heights.max()
    curves = [fit.density(grid) for fit in fits]
    lines = [
        Line(fit.name, grid, np.where(curve <= ceiling, curve, np.nan), label=NAMES[fit.name])
        for fit, curve in zip(fits, curves, strict=True)
    ]
    panel = Panel([histogram, *lines], Axis(column), Axis(DENSITY, low=0))
    return Chart.of("densities", msg("Histogram and fitted densities"), panel)


def cumulative_chart(column: str, x: np.ndarray, fits: Sequence[core.DistributionFit]) -> Chart:
    _, ordered = core.plotting_positions(x)
    reached = np.searchsorted(np.sort(x), ordered, side="right") / len(x)
    steps = np.r_[ordered[0], ordered], np.r_[0, reached]
    label = msg("Sample", "statistics")
    empirical = Line("sample", *steps, markers=False, dashed=False, steps=True, label=label, tone="strong")
    grid = np.linspace(ordered[0], ordered[-1], _GRID_POINTS)
    lines = [Line(fit.name, grid, fit.share_below(grid), label=NAMES[fit.name]) for fit in fits]
    panel = Panel([*lines, empirical], Axis(column), Axis(CUMULATIVE))
    return Chart.of("cumulative", msg("Empirical and fitted distribution functions"), panel)


def quantile_chart(column: str, x: np.ndarray, fit: core.DistributionFit) -> Chart:
    shares, ordered = core.plotting_positions(x)
    expected = fit.quantile(shares)
    ends = np.array([min(expected[0], ordered[0]), max(expected[-1], ordered[-1])])
    marks = [Line("equal", ends, ends, markers=False, dashed=False, tone="muted"), Points("values", expected, ordered)]
    panel = Panel(marks, Axis(msg("Fitted quantile")), Axis(column))
    return Chart.of("qq", msg("Q-Q plot: {name}", name=NAMES[fit.name]), panel)
