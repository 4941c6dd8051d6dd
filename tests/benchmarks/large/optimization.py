import numpy as np
import pandas as pd

from tests.benchmarks.large import Case


def uniform(rows, *names):
    return pd.DataFrame(np.random.default_rng(rows).uniform(1, 100, (rows, len(names))).round(2), columns=names)


def shipping(variables):
    rows = variables // 20
    return uniform(rows, *(f"B{market}" for market in range(1, 21)), "supply"), {
        "parameters": "c = matrix(B1..B20)",
        "variables": "x[i,j] >= 0 for i = 1..rows, j = 1..20",
        "objective": "min sum(c[i,j] x[i,j], i in 1..rows, j in 1..20)",
        "constraints": "sum(x[i,j], j, 1, 20) <= supply[i] for i = 1..rows\n"
        "sum(x[i,j], i, 1, rows) = 2rows + j/7 for j = 1..20",
    }


def allocation(variables):
    return uniform(variables, "gain", "cost"), {
        "variables": "0 <= x[i] <= 10 for i = 1..rows",
        "objective": "max sum(gain[i] ln(1 + x[i]), i, 1, rows)",
        "constraints": "sum(cost[i] x[i], i, 1, rows) <= 100rows",
    }


def tradeoff(variables):
    table, model = allocation(variables)
    return table, model | {"objective": model["objective"] + "\nmin sum(cost[i] x[i]², i, 1, rows)"}


def four_objectives(members):
    objective = "min x[1]; min x[2]; min x[3]; min 3 - x[1]² - x[2] - x[3] + x[4]"
    return None, {"variables": "0 <= x[i] <= 1 for i = 1..4", "objective": objective, "population": members}


def transportation(pairs):
    side = int(pairs**0.5)
    return uniform(side, *(f"task {number}" for number in range(side)), "supply"), {"supply": "supply"}


def roads(edges, **options):
    ends = np.random.default_rng(edges).integers(edges // 4, size=(2, edges))
    table = uniform(edges, "length").assign(one=np.arange(edges) // 4, other=ends[1])
    return table, {"from_column": "one", "to_column": "other", "weight": "length", **options}


def inventory(stages):
    return uniform(stages, "demand").round(), {
        "states": "stock = 0",
        "actions": "q = max(0, demand[t] - stock)..(demand[t] + 60 - stock)",
        "transition": "stock' = stock + q - demand[t]",
        "objective": "min if(q > 0, 90, 0) + stock'",
    }


def desert(days):
    weather = np.random.default_rng(days).choice(["sunny", "hot", "sandstorm"], days, p=[0.4, 0.4, 0.2])
    table = pd.DataFrame({"region": range(1, 12), "next": range(2, 13)})
    return table, {"start": "1", "end": "12", "mines": ["7"], "villages": ["6"], "weather": " ".join(weather)}


SEARCHES = ("genetic_algorithm", "particle_swarm", "simulated_annealing")
CASES = [
    Case("linear_program", 10_000, "variables", shipping, most_growth=50),
    Case("nonlinear_program", 50, "variables", allocation, most_growth=150),
    *(Case(method, 100, "variables", allocation) for method in SEARCHES),
    Case("multi_objective", 100, "variables", tradeoff),
    Case("multi_objective", 100, "members", four_objectives, most_growth=150, variant="four objectives"),
    Case("traveling_salesman", 200, "places", lambda places: (uniform(places, "x", "y"), {})),
    Case("assignment", 25_000, "pairs", transportation, most_growth=50),
    Case("shortest_path", 100_000, "edges", lambda edges: roads(edges, start="0", end="7")),
    Case("shortest_path", 800, "edges", roads, most_growth=150, variant="all pairs"),
    Case("dynamic_program", 365, "stages", inventory),
    # The recursion has 17 times the states (338 and 20 million): in 30 days, most stocks are out of reach or of no use.
    Case("desert_crossing", 30, "days", desert, most_growth=2 * 17),
]
