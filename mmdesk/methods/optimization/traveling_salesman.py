from __future__ import annotations

from typing import Any

import numpy as np

from mmdesk.core import routes as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, Text, msg, sentences
from mmdesk.methods import Example, Inputs, Method
from mmdesk.methods.live import warn_if_stopped, watching
from mmdesk.methods.optimization.network_input import START, legs_table, place_of, route_text
from mmdesk.methods.optimization.route_samples import CITIES, DELIVERY_STOPS, TRAVEL_TIMES
from mmdesk.methods.optimization.tour_input import Places, TourOptions, read_places
from mmdesk.report import Axis, Block, Chart, Formula, Panel, Reading, Report, TableBlock
from mmdesk.report.marks import Line, Mark, Points, Rule

_MOST_NAMES_DRAWN = 150


def run(inputs: Inputs, options: TourOptions, progress: Progress) -> Report:
    places = read_places(inputs, options)
    trip = _trip(places, options)
    _warn_if_asymmetric(inputs, places)
    watch = watching(progress, _live_chart)
    route = core.best_route(trip, core.Search(options.population, options.generations, options.seed), watch)
    if route.was_stopped:
        warn_if_stopped(inputs, progress)
    data: dict[str, Any] = {
        "status": "no_feasible_point",
        "length": None,
        "tour": None,
        "n": places.rows.n,
        "history": [shortest for shortest, _ in route.history],
    }
    if route.order is None:
        text = msg("Every route that was tried needs a missing link.")
        if route.is_exact:
            text = msg("No route visits every place exactly once over the links that exist.")
        advice = msg("If places may be passed twice, first find all the distances with “Shortest path”, and use those.")
        inputs.warn("no_feasible_point", text)
        return Report(data, [Reading(sentences(text, advice))])

    legs = trip.legs(route.order)
    length, stops = float(legs.sum()), [places.names[stop] for stop in trip.stops(route.order)]
    blocks: list[Block] = [
        Reading(_reading(route, length, stops, options)),
        _map(places, trip.stops(route.order)),
        legs_table(stops, legs),
    ]
    if not route.is_exact:
        blocks += [_convergence(route.history, length), _settings(route, options)]
    data |= {
        "status": "optimal" if route.is_exact else "best_found",
        "length": length,
        "tour": stops[: places.rows.n],
        "history": [length] if route.is_exact else data["history"],
    }
    visiting_order = places.rows.column(msg("Visiting order"), np.argsort(route.order) + 1)
    return Report(data, [*blocks, _model(options, route)], columns=[visiting_order])


def _trip(places: Places, options: TourOptions) -> core.Trip:
    start = 0 if options.start is None else place_of(options.start, places.names, "start")
    end = None if options.end is None else place_of(options.end, places.names, "end")
    if end is not None and (end == start) != options.closed:
        raise InputError(msg("A closed tour ends at its start, and an open route elsewhere. Change the end."), "end")
    return core.Trip(places.distances, start, options.closed, None if options.closed else end)


def _warn_if_asymmetric(inputs: Inputs, places: Places) -> None:
    differs = places.distances != places.distances.T
    if differs.any():
        one, other = np.unravel_index(differs.argmax(), differs.shape)
        text = msg(
            "The distance depends on the direction, as between {one} and {other}. It is read from row to column.",
            one=places.names[one],
            other=places.names[other],
        )
        inputs.warn("asymmetric", text)


def _reading(route: core.Route, length: float, stops: list[str], options: TourOptions) -> Message:
    said: Text | float = msg("{length} km", length=length) if options.source == "latitude_longitude" else length
    facts = {"count": len(stops) - options.closed, "length": said, "route": route_text(stops, 20)}
    if route.is_exact:
        return msg("The optimal route through the {count} places has the length {length}: {route}.", **facts)
    return sentences(
        msg("The shortest route found through the {count} places has the length {length}: {route}.", **facts),
        msg("That no shorter one exists is not proved."),
    )


def _map(places: Places, stops: np.ndarray) -> Chart:
    note: Text | None = None
    if places.axes:
        spots = places.rows.matrix(places.axes[:2])
        if len(places.axes) > 2:
            note = msg("“{column}” counts in the distances, but is not drawn.", column=places.axes[2])
    else:
        spots = core.places_from_distances(places.distances)
        note = msg("A sketch: the places are set out so as to match their distances as well as a plane allows.")
    x, y = spots.T
    marks: list[Mark] = [
        Line("route", x[stops], y[stops], markers=False, dashed=False),
        Line("first", x[stops[:2]], y[stops[:2]], markers=False, dashed=False, label=msg("First leg")),
        Points("route", x, y, names=places.names if len(x) <= _MOST_NAMES_DRAWN else None),
        Points("first", x[stops[:1]], y[stops[:1]], shape="center", label=START),
    ]
    # On equal scales, places along one road would otherwise leave a sliver of a chart.
    spans = np.ptp(spots, axis=0)
    reach = 0.6 * np.maximum(spans, 0.5 * (spans.max() or 1))
    middle = (spots.min(axis=0) + spots.max(axis=0)) / 2
    across, up = (
        Axis(label, low=center - half, high=center + half, hidden=not places.axes)
        for label, center, half in zip(places.axes or ["", ""], middle, reach, strict=False)
    )
    panel = Panel(marks, across, up, equal_scale=True)
    return Chart("route", msg("The route"), [panel], height_cm=12 if len(x) > 30 else None, note=note)


def _live_chart(history: core.History) -> Chart | None:
    return _convergence(history) if history else None


def _convergence(history: core.History, final: float | None = None) -> Chart:
    shortest, mean = np.where(np.isinf(history), np.nan, history).reshape(-1, 2).T
    marks: list[Mark] = [
        Line("best", np.arange(len(history)), shortest, markers=False, label=msg("Shortest so far")),
        Line("mean", np.arange(len(history)), mean, markers=False, label=msg("Mean of the population")),
    ]
    if final is not None and history and final < history[-1][0] * (1 - 1e-12):
        marks.append(Rule("final", "y", final, label=msg("After the final improvement")))
    panel = Panel(marks, Axis(msg("Generation"), whole=True), Axis(msg("Length of the route")))
    is_flat = final is not None and len(history) > 1 and final >= history[0][0] * (1 - 1e-12)
    note = msg("Local search had already put the shortest tour into the first population.") if is_flat else None
    return Chart.of("convergence", msg("Convergence of the search"), panel, note)


def _settings(route: core.Route, options: TourOptions) -> TableBlock:
    settings: list[tuple[Text, Text]] = [
        (msg("Population size"), str(options.population)),
        (msg("Generations"), str(max(0, len(route.history) - 1))),
        (msg("Encoding", "genetic"), msg("A permutation of the places")),
        (msg("First population"), msg("Nearest-neighbor tours from random places")),
        (msg("Selection", "genetic"), msg("Each tour mates with the winner of a tournament of two")),
        (msg("Crossover"), msg("Order crossover (OX)")),
        (msg("Replacement", "genetic"), msg("A child replaces its parent if shorter and not a duplicate")),
        (msg("Local search"), msg("2-opt, Or-opt and 3-opt among {count} nearest neighbors", count=route.neighbors)),
        (msg("Final improvement"), msg("{count} double-bridge kicks, each with local search", count=route.kicks)),
        (msg("Random seed"), str(options.seed)),
    ]
    return TableBlock.pairs("settings", msg("Settings of the genetic algorithm"), settings)


def _model(options: TourOptions, route: core.Route) -> Formula:
    way_back = r" + d\left(p_n, p_1\right)" if options.closed else ""
    note = sentences(
        msg("p is an order of the n places, and d the distance from one to another."),
        msg("Distances are great circles on a sphere of radius 6371.0088 km.")
        if options.source == "latitude_longitude"
        else None,
        msg("Solved exactly by Held and Karp's dynamic program.") if route.is_exact else None,
    )
    line = r"\min_{p}\ L = \sum_{i=1}^{n-1} d\left(p_i, p_{i+1}\right)" + way_back
    return Formula("model", msg("The model"), [line], note=note)


METHOD = Method(
    id="traveling_salesman",
    name=msg("Traveling salesman"),
    summary=msg("Finds the shortest route that visits every place once, from coordinates or a distance matrix."),
    aliases=("TSP", "巡回路线", "路径规划", "排列编码", "2-opt", "货郎担"),
    options=TourOptions,
    run=run,
    examples=[
        Example({"columns": ["x", "y"], "label": "Delivery point"}, DELIVERY_STOPS, DELIVERY_STOPS.title),
        Example(
            {"source": "latitude_longitude", "latitude": "Latitude", "longitude": "Longitude", "label": "City"},
            CITIES,
            CITIES.title,
        ),
        Example(
            {"source": "matrix", "label": "Sight", "closed": False, "start": "A", "end": "G"},
            TRAVEL_TIMES,
            TRAVEL_TIMES.title,
        ),
    ],
    reads_every_column=True,
)
