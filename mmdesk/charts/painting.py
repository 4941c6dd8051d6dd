"""Paints a figure as Matplotlib would, but a small part to a step."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.legend import Legend

from mmdesk.charts.cell_image import CellImage


def paint(figure: Any) -> Iterator[None]:
    background, *parts = figure.get_children()
    for part in (background, *sorted(parts, key=lambda part: part.get_zorder())):
        yield from paint_part(part, figure.canvas.get_renderer())


def measure_words(part: Any, renderer: Any) -> Iterator[None]:
    """Axes and legends measure all their words in one call. That is quick once the renderer has seen each."""
    for text in _words_of(part):
        text.get_window_extent(renderer)
        yield


def paint_part(part: Any, renderer: Any) -> Iterator[None]:
    if isinstance(part, CellImage):
        yield from part.draw_in_bands(renderer)
        return
    yield from measure_words(part, renderer)
    with _drawing_put_off(_pieces_of(part)) as pieces:
        part.draw(renderer)
    yield
    for piece in pieces:
        yield from paint_part(piece, renderer)


def _pieces_of(part: Any) -> list[Any]:
    if isinstance(part, Legend):
        return list(part.get_texts())
    return part.get_children() if isinstance(part, Axes | Axis) else []


def _words_of(part: Any) -> Iterator[Any]:
    if isinstance(part, Legend):
        yield from part.get_texts()
    elif isinstance(part, Axes) and part.axison:
        for line, coordinate in ((part.xaxis, 0), (part.yaxis, 1)):
            low, high = sorted(line.get_view_interval())
            for text in line.get_majorticklabels():
                if low <= text.get_position()[coordinate] <= high:
                    yield text


@contextmanager
def _drawing_put_off(artists: list[Any]) -> Iterator[list[Any]]:
    """Those that are asked to draw meanwhile only line up, in the order asked."""
    line: list[Any] = []
    for artist in artists:
        artist.draw = lambda renderer, artist=artist: line.append(artist)
    try:
        yield line
    finally:
        for artist in artists:
            vars(artist).pop("draw", None)
