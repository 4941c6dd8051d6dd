from collections.abc import Sequence
from dataclasses import replace

from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, listing, msg, sentences
from mmdesk.methods import Inputs, Method, Variant
from mmdesk.methods.charts import categories, curves, distributions, matrices
from mmdesk.methods.charts.options import TYPES, Options
from mmdesk.methods.charts.samples import EXAMPLES, STACKED_BARS
from mmdesk.methods.charts.suggestions import fitting_types
from mmdesk.report import Chart, Panel, Reading, Report
from mmdesk.tables import Table

_DRAW = {
    "line": curves.line,
    "scatter": curves.scatter,
    "bar": categories.bar,
    "histogram": distributions.histogram,
    "box": distributions.boxes,
    "violin": distributions.boxes,
    "heat_map": matrices.heat_map,
    "radar": matrices.radar,
    "pie": categories.pie,
    "contour": matrices.relief,
    "surface": matrices.relief,
}
_VARIANTS = [
    Variant(TYPES["line"], {"type": "line"}, "line"),
    Variant(TYPES["scatter"], {"type": "scatter"}, "scatter"),
    Variant(TYPES["bar"], {"type": "bar", "stack": "none"}, "bar"),
    Variant(STACKED_BARS, {"type": "bar", "stack": "values"}, "stacked_bar"),
    Variant(TYPES["histogram"], {"type": "histogram"}, "histogram"),
    Variant(TYPES["box"], {"type": "box"}, "box"),
    Variant(TYPES["violin"], {"type": "violin"}, "violin"),
    Variant(TYPES["heat_map"], {"type": "heat_map"}, "heat_map"),
    Variant(TYPES["radar"], {"type": "radar"}, "radar"),
    Variant(TYPES["pie"], {"type": "pie"}, "pie"),
    Variant(TYPES["contour"], {"type": "contour"}, "contour"),
    Variant(TYPES["surface"], {"type": "surface"}, "surface"),
]


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    _check_roles(options)
    drawing = _DRAW[options.type](inputs, options)
    title = _title(options)
    share_x, share_y = _shared_axes(options, drawing.panels)
    panels = [_without_echo(panel) for panel in drawing.panels]
    chart = Chart(options.type, title, panels, _across(options, len(panels)), share_x, share_y, note=drawing.note)
    reading = Reading(sentences(_what_is_compared(options), drawing.reading))
    return Report({"n": drawing.n, "series": drawing.series}, [reading, chart, *drawing.blocks], title=title)


def _title(options: Options) -> Message:
    subject = listing(options.columns or [options.x])
    if len(options.columns) > 4:
        subject = msg("{count} columns, from {first} on", first=options.columns[0], count=len(options.columns))
    if options.type == "scatter":
        subject = msg("{subject} against {x}", subject=subject, x=options.x)
    is_stacked = options.type == "bar" and options.stack != "none"
    return msg("{type} of {subject}", type=STACKED_BARS if is_stacked else TYPES[options.type], subject=subject)


def _what_is_compared(options: Options) -> Message | None:
    """The series of one column go by the names of their groups, which do not say what was measured."""
    if options.group is None or len(options.columns) != 1:
        return None
    return msg("“{column}” is compared by “{group}”.", column=options.columns[0], group=options.group)


def _without_echo(panel: Panel) -> Panel:
    """A panel that is titled by its column need not name it on the axis too."""
    return replace(panel, y=replace(panel.y, label="")) if panel.title == panel.y.label else panel


def _across(options: Options, count: int) -> int | None:
    """Panels in a row. Lines and anything with names or a key beside it need more width than the usual grid gives."""
    if options.type == "line" and count <= 3:
        return 1
    needs_width = (
        options.type in ("line", "bar", "heat_map", "radar", "contour", "surface") or options.color is not None
    )
    return 2 if needs_width and count <= 8 else None


def _shared_axes(options: Options, panels: Sequence[Panel]) -> tuple[bool, bool]:
    """Columns may differ in their units, so panels of columns never share the axis of their values."""
    if len(panels) == 1 or options.type in ("pie", "radar"):
        return False, False
    if options.type == "heat_map":
        return True, False
    if not options.panel_per_column:
        return True, True
    if options.type in ("histogram", "box", "violin"):
        return False, False
    return not panels[0].horizontal, panels[0].horizontal


def _check_roles(options: Options) -> None:
    counts_rows = options.type in ("bar", "pie") and options.x is not None
    if not options.columns and not counts_rows:
        raise InputError(msg("Tick at least one column to draw."), "columns")
    for option in Options.declared():
        is_set = option.name in ("group", "panel_per_column") and getattr(options, option.name)
        if is_set and not option.field.is_shown({"type": options.type}):
            raise option.blame(msg("This type of chart does not use it."))


def _fitting_variants(selected: Table) -> list[Variant]:
    return [variant for kind in fitting_types(selected) for variant in _VARIANTS if variant.options["type"] == kind]


METHOD = Method(
    id="chart",
    name=msg("Draw a chart"),
    summary=msg("Draws columns of a table as a figure for the paper. Edit its look, or export it, from the result."),
    aliases=("plot", "figure", "graph", "可视化", "画图", "作图", "条形图", "气泡图", "环形图", "双坐标轴"),
    options=Options,
    run=run,
    examples=EXAMPLES,
    variants=_VARIANTS,
    rank_variants=_fitting_variants,
)
