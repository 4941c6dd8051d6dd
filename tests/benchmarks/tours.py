"""Tours against OR-Tools' guided local search, which gets the time that ours took."""

import subprocess
import sys
import time

import numpy as np

from tests.benchmarks.harness import Figure

_SIDE = 100_000


def places(count):
    return np.random.default_rng(count).integers(_SIDE, size=(count, 2)).astype(float)


def guided_local_search(count, seconds):
    from ortools.constraint_solver import pywrapcp, routing_enums_pb2

    spots = places(count)
    manager = pywrapcp.RoutingIndexManager(count, 1, 0)
    model = pywrapcp.RoutingModel(manager)
    distances = np.rint(np.linalg.norm(spots[:, None] - spots, axis=2)).astype(int)
    model.SetArcCostEvaluatorOfAllVehicles(model.RegisterTransitMatrix(distances.tolist()))
    search = pywrapcp.DefaultRoutingSearchParameters()
    search.first_solution_strategy = routing_enums_pb2.FirstSolutionStrategy.PATH_CHEAPEST_ARC
    search.local_search_metaheuristic = routing_enums_pb2.LocalSearchMetaheuristic.GUIDED_LOCAL_SEARCH
    search.time_limit.FromMilliseconds(round(1000 * seconds))
    return model.SolveWithParameters(search).ObjectiveValue()


def measure():
    import mmdesk

    mmdesk.run("traveling_salesman", {"x": [0, 1, 2], "y": [0, 1, 0]})
    for count in (100, 300, 1_000):
        table = dict(zip("xy", places(count).T, strict=True))
        start = time.perf_counter()
        ours = mmdesk.run("traveling_salesman", table, round_distances=True).values["length"]
        seconds = time.perf_counter() - start
        # A process of its own: OR-Tools brings its own HiGHS and Protobuf, which clash with ours and Arrow's.
        command = [sys.executable, "-m", "tests.benchmarks.tours", str(count), str(seconds)]
        theirs = int(subprocess.run(command, capture_output=True, text=True, check=True).stdout)
        yield Figure(
            f"{count} places, percent shorter than OR-Tools",
            100 * (1 - ours / theirs),
            at_least=0,
            detail=f"{ours:.0f} against {theirs} in {seconds:.1f} s",
        )


if __name__ == "__main__":
    print(guided_local_search(int(sys.argv[1]), float(sys.argv[2])))
