from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
import pyarrow as pa

from mmdesk.core import routes as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, msg, sentences
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.cell_fields import CellName
from mmdesk.methods.optimization.network_input import (
    EDGE_OPTIONS,
    END,
    FROM,
    START,
    TO,
    NamedNetwork,
    NetworkOptions,
    legs_table,
    read_network,
    route_text,
)
from mmdesk.methods.optimization.route_samples import ROADS
from mmdesk.report import Axis, Block, Cells, Chart, Formula, Panel, Reading, Report, TableBlock
from mmdesk.report.by_name import ByName
from mmdesk.report.marks import HeatMap
from mmdesk.report.named_matrix import NamedMatrix
from mmdesk.tables import Table, unique_name

MOST_NODES_FOR_ALL_PAIRS = 2_000
_MOST_ROUTES_SPELLED = 2_000
_MOST_MATRIX_COLUMNS = 50
NODE, DISTANCE = msg("Node"), msg("Shortest distance")


class Options(NetworkOptions):
    weight: Annotated[
        str | None, fields.Column(msg("Length of each edge"), msg("A distance, time or cost. With none, each is 1."))
    ] = None
    directed: Annotated[
        bool, fields.Flag(msg("One-way edges"), msg("Otherwise each edge can be used in both directions."))
    ] = False
    start: Annotated[
        str | None,
        CellName(START, msg("With none, the distances between all pairs are found."), edge_options=EDGE_OPTIONS),
    ] = None
    end: Annotated[
        str | None, CellName(END, msg("With none, the way to every node is found."), edge_options=EDGE_OPTIONS)
    ] = None

    @classmethod
    def suggested(cls, table: Table, given: Mapping[str, Any] | None = None) -> dict[str, Any]:
        weights = [column.name for column in table.columns[2:] if column.kind == "number"]
        found = dict(zip((*EDGE_OPTIONS, "weight"), table.names[:2] + weights, strict=False))
        return found | dict(given or {})


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    named = read_network(inputs, options, options.weight, directed=options.directed)
    if options.start is None and options.end is not None:
        raise InputError(msg("An end needs a start. Choose one, or clear the end."), "start")
    if options.start is None and len(named.names) > MOST_NODES_FOR_ALL_PAIRS:
        message = msg(
            "All pairs can be found for up to {most} nodes, and there are {count}. Choose a start.",
            most=MOST_NODES_FOR_ALL_PAIRS,
            count=len(named.names),
        )
        raise InputError(message, "start")
    start = None if options.start is None else named.node(options.start, "start")
    end = None if options.end is None else named.node(options.end, "end")
    try:
        paths = core.shortest_paths(named.network, start)
    except core.NegativeCycle as cycle:
        message = msg(
            "By “{column}”, going round {cycle} has a negative length, so no path is shortest. "
            "Correct those edges, or make them one-way.",
            column=options.weight,
            cycle=route_text([named.names[node] for node in (*cycle.nodes, cycle.nodes[0])]),
        )
        raise InputError(message, "weight") from None
    _warn_of_parallel_edges(inputs, named)
    if start is None:
        return _all_pairs(inputs, options, named, paths)
    return _from_start(inputs, options, named, paths, start, end)


def _from_start(
    inputs: Inputs, options: Options, named: NamedNetwork, paths: core.Paths, start: int, end: int | None
) -> Report:
    names, distances = named.names, paths.distances[0]
    path = None if end is None else paths.to(end)
    stops = [names[node] for node in path or ()]
    if end is None:
        reading = _reach(names, distances, start)
    elif path is None:
        reading = msg("No path leads from {start} to {end}.", start=names[start], end=names[end])
        inputs.warn("unreachable", reading)
    else:
        reading = msg(
            "The shortest path from {start} to {end} has the length {length}: {route}.",
            start=names[start],
            end=names[end],
            length=distances[end],
            route=route_text(stops),
        )
    title = msg("The network and the shortest path") if path else msg("The network")
    blocks: list[Block] = [Reading(reading), *named.chart(title, path or [start], weighted=bool(options.weight))]
    if path and len(path) > 1:
        blocks.append(legs_table(stops, np.diff(distances[path])))
    blocks += [_routes_table(names, paths, start), _algorithm(named)]
    data = {
        "distances": ByName(pa.array(names), distances),
        "distance": None if end is None else distances[end],
        "path": stops or None,
        "matrix": None,
    }
    return Report(data, blocks, table=Table.of({inputs.say(NODE): names, inputs.say(DISTANCE): _finite(distances)}))


def _all_pairs(inputs: Inputs, options: Options, named: NamedNetwork, paths: core.Paths) -> Report:
    names, matrix = named.names, _finite(paths.distances)
    between = np.where(np.isnan(matrix) | np.eye(len(names), dtype=bool), -np.inf, matrix)
    first, last = np.unravel_index(between.argmax(), matrix.shape)
    apart = int(np.isnan(matrix).sum()) // (1 if options.directed else 2)
    reading = sentences(
        msg(
            "Of the {count} nodes, the farthest apart are {start} and {end}, at {length}.",
            count=len(names),
            start=names[first],
            end=names[last],
            length=matrix[first, last],
        ),
        msg("No path links {count} of the pairs.", count=apart) if apart else None,
    )
    blocks: list[Block] = [Reading(reading), *named.chart(msg("The network"), [], weighted=bool(options.weight))]
    title = msg("Shortest distances between all pairs")
    if len(names) <= _MOST_MATRIX_COLUMNS:
        cells = [Cells(NODE, names), *(Cells(name, matrix[:, place]) for place, name in enumerate(names))]
        blocks.append(TableBlock("matrix", title, cells, msg("From the row to the column.")))
    else:
        panel = Panel([HeatMap("matrix", matrix, DISTANCE)], Axis(TO, names), Axis(FROM, names))
        blocks.append(Chart.of("matrix_chart", title, panel, msg("Save the result as a table to get the numbers.")))
    table = Table.of({unique_name(inputs.say(NODE), names): names} | dict(zip(names, matrix.T, strict=True)))
    data = {"distances": None, "distance": None, "path": None, "matrix": NamedMatrix(names, names, matrix)}
    return Report(data, [*blocks, _algorithm(named)], table=table)


def _finite(distances: np.ndarray) -> np.ndarray:
    return np.where(np.isinf(distances), np.nan, distances)


def _reach(names: list[str], distances: np.ndarray, start: int) -> Message:
    farthest = int(np.nanargmax(_finite(distances)))
    return msg(
        "From {start}, {reached} of the {others} other nodes can be reached. The farthest is {name}, at {length}.",
        start=names[start],
        reached=int(np.isfinite(distances).sum()) - 1,
        others=len(names) - 1,
        name=names[farthest],
        length=distances[farthest],
    )


def _routes_table(names: list[str], paths: core.Paths, start: int) -> TableBlock:
    nodes, previous = pa.array(names), paths.previous[0]
    if len(names) <= _MOST_ROUTES_SPELLED:
        routes = [route_text([names[stop] for stop in paths.to(node) or ()]) or None for node in range(len(names))]
        way = Cells(msg("Route"), routes)
    else:
        way = Cells(msg("Reached from"), nodes.take(pa.array(previous, mask=previous < 0)))
    cells = [Cells(NODE, nodes), Cells(DISTANCE, _finite(paths.distances[0])), way]
    return TableBlock("routes", msg("From {start} to every node", start=names[start]), cells)


def _algorithm(named: NamedNetwork) -> Formula:
    note = msg("Solved by Dijkstra's algorithm. w is the length of an edge, and s is the start.")
    if (named.network.weights < 0).any():
        note = msg(
            "Some lengths w are negative, so Johnson's algorithm was used: Bellman-Ford, then Dijkstra. s is the start."
        )
    line = r"d(s) = 0, \quad d(v) = \min_{(u,v) \in E} \left(d(u) + w_{uv}\right)"
    return Formula("algorithm", msg("The recursion"), [line], note=note)


def _warn_of_parallel_edges(inputs: Inputs, named: NamedNetwork) -> None:
    network = named.network
    if network.parallel.any():
        first = int(network.parallel.argmax())
        text = msg(
            "{count} {count:pair|pairs} of nodes, such as {one} and {other}, have several edges of different lengths. "
            "The shortest counts.",
            count=int(network.parallel.sum()),
            one=named.names[network.sources[first]],
            other=named.names[network.targets[first]],
        )
        inputs.warn("parallel_edges", text)


_ROAD_COLUMNS = {"from_column": "One end", "to_column": "Other end", "weight": "Road length"}
METHOD = Method(
    id="shortest_path",
    name=msg("Shortest path"),
    summary=msg("Finds the shortest way through a network that is listed as one edge a row, or all its distances."),
    aliases=("Dijkstra", "Floyd", "Bellman-Ford", "最短路径", "距离矩阵", "图论"),
    options=Options,
    run=run,
    examples=[
        Example({**_ROAD_COLUMNS, "start": "A", "end": "J"}, ROADS, msg("From one node to another")),
        Example(_ROAD_COLUMNS, ROADS, msg("Between all pairs")),
    ],
    reads_every_column=True,
)
