"""Runs a group summary block by block. Only a few blocks and the summary so far are ever in memory."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from mmdesk.core import preparation as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import msg
from mmdesk.methods.inputs import LARGEST_NUMBER, Inputs
from mmdesk.methods.preparation import block_kinds
from mmdesk.methods.preparation.block_kinds import ANY_STYLE, NUMBER_STYLES, ONLY_TEXT, Styles
from mmdesk.methods.preparation.csv_pieces import PIECE_BYTES, CsvFile, Piece, blamed_on
from mmdesk.methods.preparation.summary_plan import Plan, row_place
from mmdesk.methods.preparation.workers import Workers
from mmdesk.tables.reading.assemble import NoData

Item = TypeVar("Item")


@dataclass(frozen=True)
class Mapped:
    styles: Mapping[str, Styles]
    """The styles in which these rows of each column could be read."""
    partial: core.Partial | None
    """None if they could not be read in the styles assumed."""


def reduce_table(
    inputs: Inputs, plan: Plan, block_bytes: int, workers: Workers, progress: Progress
) -> tuple[core.Partial, int]:
    """The summary of an open table, and the number of blocks."""
    table, row_numbers = inputs.table, inputs.all_rows().row_numbers
    size = sum(table[name].cells.nbytes for name in plan.used)
    length = max(1, table.row_count * block_bytes // max(size, 1))
    starts = range(0, max(table.row_count, 1), length)
    so_far: list[core.Partial] = []
    for wave in progress.each(list(_batches(starts, workers.width))):
        maps = []
        for start in wave:
            # A slice would take its whole column along to a cluster.
            cells = {
                name: pa.concat_arrays([table[name].cells[start : start + length].combine_chunks()])
                for name in plan.used
            }
            numbers = row_numbers[start : start + length]
            maps.append(partial(plan.summarize, cells, len(numbers), partial(row_place, numbers)))
        so_far = [core.merge([*so_far, workers.map_reduce(maps, core.merge)])]
        plan.check_size(so_far[0])
    return so_far[0], len(starts)


def reduce_files(
    files: Sequence[CsvFile], plan: Plan, block_bytes: int, workers: Workers, progress: Progress
) -> tuple[core.Partial, int]:
    """Assumes the kinds that the first rows suggest, and starts again if a later row rules one out."""
    first = next((piece for file in files for piece in file.pieces(min(block_bytes, 1 << 16))), None)
    if first is None:
        raise NoData
    styles = _map_piece(plan, dict.fromkeys(plan.used, "number"), first).styles
    while True:
        mapped, blocks = _one_pass(files, plan, styles, block_bytes, workers, progress)
        styles = mapped.styles
        if mapped.partial is not None:
            ambiguous = [name for name, each in styles.items() if block_kinds.is_ambiguous(each)]
            if not ambiguous:
                return mapped.partial, blocks
            for name in (name for name in ambiguous if name in plan.numeric):
                raise block_kinds.unclear_points(name)
            styles = {**styles, **dict.fromkeys(ambiguous, ONLY_TEXT)}
        for name in plan.numeric:
            if not styles[name] & NUMBER_STYLES:
                raise block_kinds.mixed_numbers(name)


def _one_pass(
    files: Sequence[CsvFile],
    plan: Plan,
    styles: Mapping[str, Styles],
    block_bytes: int,
    workers: Workers,
    progress: Progress,
) -> tuple[Mapped, int]:
    assumed = {name: block_kinds.preferred(each) for name, each in styles.items()}
    piece_bytes = min(block_bytes, PIECE_BYTES)
    blocks = (block for file in files for block in _batches(file.pieces(piece_bytes), block_bytes // piece_bytes))
    total, done, count = sum(file.path.stat().st_size for file in files), 0, 0
    so_far: list[Mapped] = []
    for wave in _batches(blocks, workers.width):
        progress.report(min(done / total, 1))
        mapped = workers.map_reduce([partial(_map_block, plan, assumed, block) for block in wave], _merged)
        so_far = [_merged([*so_far, mapped])]
        done, count = done + sum(len(piece.content) for block in wave for piece in block), count + len(wave)
        wave.clear()  # Else it would stay while the next one is read.
        if so_far[0].partial is None:
            break
        plan.check_size(so_far[0].partial)
    return Mapped({name: styles[name] & each for name, each in so_far[0].styles.items()}, so_far[0].partial), count


def _map_block(plan: Plan, assumed: Mapping[str, str], pieces: Sequence[Piece]) -> Mapped:
    return _merged([_map_piece(plan, assumed, piece) for piece in pieces])


def _map_piece(plan: Plan, assumed: Mapping[str, str], piece: Piece) -> Mapped:
    texts, row_count = piece.texts(plan.used)
    comma, cells, styles = piece.layout.decimal_comma, {}, {}
    with blamed_on(piece.layout.file_name):
        for name in plan.used:
            cells[name], styles[name] = block_kinds.read_in(assumed[name], texts[name], piece.layout)
            if name in plan.numeric and not styles[name] & NUMBER_STYLES:
                raise block_kinds.not_numbers(name, texts[name], piece.place, decimal_comma=comma)
            if name in plan.numeric:
                _refuse_huge(name, cells[name], piece)
        fits = all(assumed[name] in styles[name] for name in plan.used)
        return Mapped(styles, plan.summarize(cells, row_count, piece.place) if fits else None)


def _refuse_huge(name: str, cells: Any, piece: Piece) -> None:
    for row in np.flatnonzero(np.abs(cells) > LARGEST_NUMBER)[:1]:
        message = msg(
            "“{column}” has {value} in {place}, which is too large to use. Correct or empty that cell.",
            column=name,
            value=cells[row].as_py(),
            place=piece.place(row),
        )
        raise InputError(message)


def _merged(parts: Sequence[Mapped]) -> Mapped:
    styles = {name: ANY_STYLE.intersection(*(part.styles[name] for part in parts)) for name in parts[0].styles}
    partials = [part.partial for part in parts if part.partial is not None]
    return Mapped(styles, core.merge(partials) if len(partials) == len(parts) else None)


def _batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
