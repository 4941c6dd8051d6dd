"""Charts as picture files, exactly at their size."""

import io
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from mmdesk.charts.figure import draw_chart
from mmdesk.charts.size import size_cm
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.exports.names import safe_name
from mmdesk.exports.settings import Settings
from mmdesk.i18n import msg
from mmdesk.project.pages import Page
from mmdesk.report import Chart, ChartEdits
from mmdesk.tables.atomic import make_folder, replacing

_MOST_PIXELS = 200_000_000
# No date, and nothing about the machine.
_SAVE_OPTIONS: dict[str, dict[str, Any]] = {
    "png": {"metadata": {"Software": None}, "pil_kwargs": {"compress_level": 3}},
    "tiff": {"pil_kwargs": {"compression": "tiff_lzw"}},
    "svg": {"metadata": {"Date": None, "Creator": None}},
    "pdf": {"metadata": {"CreationDate": None}},
}


def picture_bytes(chart: Chart, edits: ChartEdits, settings: Settings) -> bytes:
    width, height = size_cm(chart, settings.style, edits)
    if width * height * (settings.dpi / 2.54) ** 2 > _MOST_PIXELS:
        raise InputError(msg("{dpi} dpi is too much for a chart of this size. Try 300 or 600.", dpi=settings.dpi))
    buffer = io.BytesIO()
    figure = draw_chart(chart, settings.style, edits, settings.dpi)
    figure.savefig(buffer, format=settings.picture, dpi=settings.dpi, **_SAVE_OPTIONS[settings.picture])
    return buffer.getvalue()


def write_picture(path: Path, chart: Chart, edits: ChartEdits, settings: Settings) -> None:
    content = picture_bytes(chart, edits, replace(settings, picture=path.suffix.lower().lstrip(".")))
    with replacing(path) as file:
        file.write(content)


def write_pages(path: Path, pages: Sequence[Page], settings: Settings, progress: Progress) -> None:
    make_folder(path)
    say = settings.style.say
    charts = [(page, chart) for page in pages for chart in page.charts]
    for number, (page, chart) in enumerate(progress.each(charts), start=1):
        name = safe_name(say(page.caption_of(chart)))
        if page.is_out_of_date:
            name = say(msg("{name} (out of date)", name=name))
        write_picture(path / f"{number:02} {name}.{settings.picture}", chart, page.edits_of(chart), settings)
