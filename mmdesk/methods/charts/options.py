"""The options of all types of chart. The form shows those that the chosen type uses."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from mmdesk.i18n import msg
from mmdesk.methods import BaseOptions, fields
from mmdesk.methods.cell_fields import CellNames
from mmdesk.methods.charts.suggestions import suggested_roles
from mmdesk.tables import Table

TYPES = {
    "line": msg("Line chart"),
    "scatter": msg("Scatter plot"),
    "bar": msg("Bar chart"),
    "histogram": msg("Histogram"),
    "box": msg("Box plot"),
    "violin": msg("Violin plot"),
    "heat_map": msg("Heat map"),
    "radar": msg("Radar chart"),
    "pie": msg("Pie chart"),
    "contour": msg("Contour plot"),
    "surface": msg("3-D surface"),
}
AGGREGATES = {
    None: msg("Automatic"),
    "mean": msg("Mean"),
    "sum": msg("Sum", "aggregate"),
    "median": msg("Median"),
    "count": msg("Count"),
}
ERROR_BARS = {
    "none": msg("None"),
    "std": msg("Std. deviation"),
    "standard_error": msg("Std. error"),
    "ci": msg("95% confidence interval"),
}
_STACKS = {"none": msg("Side by side"), "values": msg("Stacked"), "percent": msg("Stacked to 100%")}
_DIRECTIONS = {None: msg("Automatic"), False: msg("Upright", "bars"), True: msg("Horizontal", "bars")}
_ANNOTATIONS = {None: msg("Up to 15 × 15 cells"), True: msg("Always"), False: msg("Never")}
_WITH_SERIES = ("line", "scatter", "bar", "histogram", "box", "violin")


def _for(*types: str) -> fields.When:
    return fields.When("type", *types)


class Options(BaseOptions):
    type: Annotated[str, fields.Choice(msg("Type of chart"), msg("The fields below follow the type."), TYPES)] = "line"
    x: Annotated[
        str | None,
        fields.Column(
            msg("X axis or categories"),
            msg("For lines and bars, none means the row number."),
            kinds=fields.ANY_KIND,
            when=_for("line", "scatter", "bar", "pie", "contour", "surface"),
        ),
    ] = None
    y: Annotated[
        str | None,
        fields.Column(msg("Y axis"), msg("The second coordinate of each point."), when=_for("contour", "surface")),
    ] = None
    label: Annotated[
        str | None,
        fields.Column(
            fields.LABEL.label, fields.LABEL.help, kinds=fields.ANY_KIND, when=_for("scatter", "heat_map", "radar")
        ),
    ] = None
    columns: Annotated[
        list[str],
        fields.Columns(msg("Columns to draw"), msg("Each is one series. With none, bars and pies count the rows.")),
    ] = []  # noqa: RUF012
    rows: Annotated[
        list[str] | None, CellNames(msg("Rows to draw"), msg("At most 8. Each is one outline."), when=_for("radar"))
    ] = None
    group: Annotated[
        str | None,
        fields.Column(
            msg("Group by"),
            msg("Each group gets its own color and pattern."),
            kinds=fields.ANY_KIND,
            when=_for(*_WITH_SERIES),
        ),
    ] = None
    aggregate: Annotated[
        Literal["mean", "sum", "median", "count"] | None,
        fields.Choice(
            msg("Rows with the same x"),
            msg("How they become one value. Automatic is their mean, or in a pie their sum."),
            AGGREGATES,
            when=_for("line", "bar", "pie"),
        ),
    ] = None
    stack: Annotated[
        Literal["none", "values", "percent"],
        fields.Choice(msg("Several series"), msg("Stack parts of a whole."), _STACKS, when=_for("bar")),
    ] = "none"
    error: Annotated[
        Literal["none", "std", "standard_error", "ci"],
        fields.Choice(msg("Error bars"), msg("The spread around each mean."), ERROR_BARS, when=_for("bar")),
    ] = "none"
    sort: Annotated[
        bool, fields.Flag(msg("Largest first"), msg("Orders the categories by their total."), when=_for("bar"))
    ] = False
    top: Annotated[
        int | None,
        fields.Integer(
            msg("Only the largest"),
            msg("Keeps this many categories."),
            when_empty=msg("All", "levels together"),
            at_least=1,
            when=_for("bar"),
        ),
    ] = None
    trend: Annotated[
        bool,
        fields.Flag(msg("Trend line"), msg("A least-squares line, with its equation and R²."), when=_for("scatter")),
    ] = False
    size: Annotated[
        str | None,
        fields.Column(msg("Size of the points"), msg("A larger value gives a larger point."), when=_for("scatter")),
    ] = None
    color: Annotated[
        str | None,
        fields.Column(msg("Color of the points"), msg("A larger value gives a darker point."), when=_for("scatter")),
    ] = None
    bins: Annotated[
        int | None,
        fields.Integer(
            msg("Number of bins"), msg("More bins show more detail."), at_least=1, at_most=1_000, when=_for("histogram")
        ),
    ] = None
    density: Annotated[
        bool,
        fields.Flag(msg("Density curve"), msg("Scales the area to 1 and adds a smooth curve."), when=_for("histogram")),
    ] = False
    points: Annotated[
        bool,
        fields.Flag(msg("Show every value"), msg("Otherwise only outliers are drawn."), when=_for("box", "violin")),
    ] = False
    annotate: Annotated[
        bool | None,
        fields.Choice(
            msg("Numbers in the cells"), msg("They are left out if too small."), _ANNOTATIONS, when=_for("heat_map")
        ),
    ] = None
    rescale: Annotated[
        bool,
        fields.Flag(
            msg("Rescale each axis"), msg("From the column's least value, 0, to its greatest, 1."), when=_for("radar")
        ),
    ] = True
    donut: Annotated[bool, fields.Flag(msg("Donut"), msg("Leaves the middle open."), when=_for("pie"))] = False
    elevation: Annotated[
        float,
        fields.Number(
            msg("View from above (°)"), msg("90 looks straight down."), at_least=-90, at_most=90, when=_for("surface")
        ),
    ] = 28
    azimuth: Annotated[
        float,
        fields.Number(
            msg("Turn (°)"), msg("Turns the view around the height."), at_least=-360, at_most=360, when=_for("surface")
        ),
    ] = -55
    panel: Annotated[
        str | None,
        fields.Column(
            msg("A panel for each value of"),
            msg("Up to 16 small charts on shared axes."),
            kinds=fields.ANY_KIND,
        ),
    ] = None
    panel_per_column: Annotated[
        bool,
        fields.Flag(
            msg("A panel for each column"), msg("Suits columns with different units."), when=_for(*_WITH_SERIES)
        ),
    ] = False
    secondary: Annotated[
        list[str],
        fields.Columns(
            msg("On a second axis"), msg("These are read off the right-hand axis."), advanced=True, when=_for("line")
        ),
    ] = []  # noqa: RUF012
    band: Annotated[
        list[str],
        fields.Columns(
            msg("Interval: low and high"),
            msg("Two columns: a band around the first line, or error bars on the first bars."),
            at_least=2,
            advanced=True,
            when=_for("line", "bar"),
        ),
    ] = []  # noqa: RUF012
    horizontal: Annotated[
        bool | None,
        fields.Choice(
            msg("Direction of the bars"),
            msg("Automatic lays them horizontally when the names are long."),
            _DIRECTIONS,
            advanced=True,
            when=_for("bar"),
        ),
    ] = None

    @classmethod
    def suggested(cls, table: Table, given: Mapping[str, Any] | None = None) -> dict[str, Any]:
        return suggested_roles(table, given or {})
