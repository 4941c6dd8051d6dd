"""NSGA-II from typed formulas against pymoo's, on ZDT1 and ZDT3: 30 variables, 100 members, 300 generations."""

import time

import numpy as np

import mmdesk
from tests.benchmarks.harness import Figure

SEEDS = range(5)
SECOND_OBJECTIVES = {"zdt1": "g(1 - sqrt(x[1]/g))", "zdt3": "g(1 - sqrt(x[1]/g) - (x[1]/g) sin(10π x[1]))"}


def ours(name, seed):
    values = mmdesk.run(
        "multi_objective",
        None,
        parameters="g = 1 + 9sum(x[i], i, 2, 30)/29",
        variables="0 <= x[i] <= 1 for i = 1..30",
        objective=f"min x[1]; min {SECOND_OBJECTIVES[name]}",
        seed=seed,
    ).values
    return np.array([entry["objectives"] for entry in values["front"]])


def pymoo_nsga2(name, seed):
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.optimize import minimize
    from pymoo.problems import get_problem

    return minimize(get_problem(name), NSGA2(pop_size=100), ("n_gen", 301), seed=seed).F


def trials(solver, name):
    """The worst hypervolume, by pymoo's own indicator, and the processor time of the quickest run."""
    from pymoo.indicators.hv import HV

    volumes, times = [], []
    for seed in SEEDS:
        start = time.process_time()
        front = solver(name, seed)
        times.append(time.process_time() - start)
        volumes.append(HV(ref_point=np.array([1.1, 1.1]))(front))
    return min(volumes), min(times)


def measure():
    for name in SECOND_OBJECTIVES:
        (volume, seconds), (peer_volume, peer_seconds) = trials(ours, name), trials(pymoo_nsga2, name)
        detail = f"{seconds:.3g} s against {peer_seconds:.3g} s"
        yield Figure(f"{name}, times as fast as pymoo", peer_seconds / seconds, at_least=5, detail=detail)
        detail = f"{volume:.5f} against {peer_volume:.5f}"
        yield Figure(f"{name}, worst hypervolume over pymoo's", volume / peer_volume, at_least=0.995, detail=detail)
