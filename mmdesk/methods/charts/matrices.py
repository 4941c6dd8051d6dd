"""Heat maps, radar charts, contours and surfaces."""

import numpy as np

from mmdesk.core import charts as core
from mmdesk.errors import InputError
from mmdesk.i18n import listing, msg, sentences
from mmdesk.methods import Inputs, Rows
from mmdesk.methods.charts.options import Options
from mmdesk.methods.charts.series import (
    MOST_DESCRIBED,
    Drawing,
    drawn_rows,
    extremes_sentence,
    only_column,
    parts_by,
    required,
)
from mmdesk.report import Axis, Panel
from mmdesk.report.marks import Contour, HeatMap, Radar, Surface

MOST_HEAT_ROWS = 5_000
MOST_RADAR_ROWS = 8
MOST_RADAR_AXES = 30


def heat_map(inputs: Inputs, options: Options) -> Drawing:
    rows = drawn_rows(inputs, options, [], keeps_gaps=True)
    if rows.n > MOST_HEAT_ROWS:
        message = msg(
            "A heat map can show {most} rows, and the table has {count}. Summarize it by group or filter it first.",
            most=MOST_HEAT_ROWS,
            count=rows.n,
        )
        raise InputError(message)
    matrix = rows.matrix(options.columns)
    limits = float(np.nanmin(matrix)), float(np.nanmax(matrix))
    parts = parts_by(rows, options.panel, "panel")
    panels, drawn = [], {}
    for index, (title, inside) in enumerate(parts.items()):
        names = Rows(inputs, rows.positions[inside]).names(options.label)
        texts = names.texts.to_pylist()
        mark = HeatMap(
            "values", matrix[inside], limits=limits, annotate=options.annotate, has_key=index + 1 == len(parts)
        )
        panels.append(Panel([mark], Axis(categories=options.columns), Axis(names.header, categories=texts), title))
        for column, values in zip(options.columns, matrix[inside].T, strict=True):
            drawn[f"{title} · {column}" if title else column] = {"x": texts, "y": values}
    row, place = np.unravel_index(np.nanargmax(matrix), matrix.shape)
    reading = msg(
        "The values run from {low} to {high}. The greatest is that of {row} in “{column}”.",
        low=limits[0],
        high=limits[1],
        row=rows.names(options.label)[row],
        column=options.columns[place],
    )
    return Drawing(rows.n, panels, drawn, reading)


def radar(inputs: Inputs, options: Options) -> Drawing:
    if not 3 <= len(options.columns) <= MOST_RADAR_AXES:
        raise InputError(msg("A radar chart needs from 3 to {most} columns.", most=MOST_RADAR_AXES), "columns")
    rows = inputs.complete_rows([*options.columns, options.panel])
    matrix = rows.matrix(options.columns)
    if options.rescale:
        spans = np.ptp(matrix, axis=0)
        matrix = np.divide(matrix - matrix.min(axis=0), spans, out=np.full(matrix.shape, 0.5), where=spans > 0)
    places = _radar_places(inputs, rows, options)
    shown = matrix[[place for named in places.values() for place in named.values()]]
    radius = Axis(low=-0.1, high=1.04)
    if not options.rescale:
        radius = Axis(low=min(0.0, shown.min()), high=shown.max() + 0.04 * np.abs(shown).max() or 1.0)
    panels = []
    outlines: dict[str, np.ndarray] = {}
    for title, named in places.items():
        marks = [Radar(name, matrix[place], label=name) for name, place in named.items()]
        panels.append(Panel(marks, Axis(categories=options.columns), radius, title))
        outlines |= {mark.id if title is None else f"{title} · {mark.id}": mark.values for mark in marks}
    reading = sentences(
        *(
            msg(
                "{name} reaches farthest on “{high}” and least far on “{low}”.",
                name=name,
                high=options.columns[values.argmax()],
                low=options.columns[values.argmin()],
            )
            for name, values in list(outlines.items())[:MOST_DESCRIBED]
        )
    )
    note = msg("Each axis is min-max rescaled: 0 is the least and 1 the greatest of all {n} rows.", n=rows.n)
    drawn = {name: {"x": options.columns, "y": values} for name, values in outlines.items()}
    return Drawing(rows.n, panels, drawn, reading, note if options.rescale else None)


def _radar_places(inputs: Inputs, rows: Rows, options: Options) -> dict[str | None, dict[str, int]]:
    """The rows that each panel outlines, by name. A name that recurs across the panels is ticked in any one of them."""
    offered = inputs.all_rows().names(options.label).pick(rows.positions)
    parts = {title: np.flatnonzero(inside) for title, inside in parts_by(rows, options.panel, "panel").items()}
    names = np.array(offered, dtype=object)
    if options.panel:
        for inside in parts.values():
            names[inside] = Rows(inputs, rows.positions[inside]).names(options.label).texts.to_pylist()
    name_of = dict(zip(names, names, strict=True)) | dict(zip(offered, names, strict=True))
    if unknown := [name for name in options.rows or () if name not in name_of]:
        raise InputError(msg("No complete row is named {names}. Tick others.", names=listing(unknown)), "rows")
    chosen = list(dict.fromkeys(name_of[name] for name in options.rows or offered))
    if len(chosen) > MOST_RADAR_ROWS:
        raise InputError(msg("A radar chart can show {most} rows. Tick those to draw.", most=MOST_RADAR_ROWS), "rows")
    places = {title: dict(zip(names[inside], inside.tolist(), strict=True)) for title, inside in parts.items()}
    ticked = {title: {name: named[name] for name in chosen if name in named} for title, named in places.items()}
    return {title: named for title, named in ticked.items() if named}


def relief(inputs: Inputs, options: Options) -> Drawing:
    """A contour plot or a surface."""
    roles = [required(options, "x"), required(options, "y"), only_column(options)]
    rows = drawn_rows(inputs, options, roles)
    points = rows.matrix(roles)
    limits = (points[:, 2].min(), points[:, 2].max()) if options.panel else None
    panels, drawn, grounds = [], {}, []
    for title, inside in parts_by(rows, options.panel, "panel").items():
        x, y, z = points[inside].T
        if (ground := core.terrain(x, y, z)) is None:
            message = msg("The points of “{x}” and “{y}” lie on one line and cover no area.", x=roles[0], y=roles[1])
            raise InputError(message, "y")
        layout = ("values", ground.x, ground.y, ground.z, roles[2], limits)
        mark = Contour(*layout) if options.type == "contour" else Surface(*layout, options.elevation, options.azimuth)
        panels.append(Panel([mark], Axis(roles[0]), Axis(roles[1]), title))
        drawn[title or roles[2]] = {"x": x, "y": y, "z": z}
        grounds.append(ground)
    ends = points[[points[:, 2].argmax(), points[:, 2].argmin()]]
    highest, lowest = ((msg("({x}, {y})", x=x, y=y), z) for x, y, z in ends)
    reading = extremes_sentence(roles[2], highest, lowest)
    notes = []
    if not all(ground.is_full_grid for ground in grounds):
        notes.append(msg("Between the scattered points, values are interpolated on triangles."))
    if any(ground.is_pooled for ground in grounds):
        notes.append(msg("Points that lie too close to tell apart are averaged."))
    elif any(ground.has_repeats for ground in grounds):
        notes.append(msg("Repeated points are averaged."))
    return Drawing(rows.n, panels, drawn, reading, sentences(*notes) if notes else None)
