from functools import cache
from itertools import product

import numpy as np
import pytest

import mmdesk
from tests.support.catalog import example_report

EDGES = [(1, 2), (2, 3), (3, 4), (2, 5), (5, 4), (3, 5), (1, 6), (6, 3)]
MAP = {"a": [a for a, _ in EDGES], "b": [b for _, b in EDGES]}
USE = {"sunny": (1, 1), "hot": (2, 1), "sandstorm": (1, 2)}
SMALL = {"water_use": [1, 2, 1], "food_use": [1, 1, 2], "water_mass": 1, "food_mass": 1, "load_limit": 13}
SMALL |= {"water_price": 1, "food_price": 2, "mine_income": 30, "mine_factor": 2}


@pytest.mark.parametrize(("level", "money", "day"), [(0, 10470, 24), (1, 12730, 30)])
def test_the_published_optima_of_cumcm_2020_b(level, money, day):
    values = example_report("desert_crossing", "en", level).values

    assert (values["final_money"], values["arrival_day"]) == (money, day)
    assert all(3 * each["water"] + 2 * each["food"] <= 1200 and each["money"] >= 0 for each in values["days"])


def by_the_rules(weather, start_money):
    """Every plan on the whole map, with money as a state. Region 3 is a mine, 5 a village and 4 the end."""

    def shop(day, region, water, food, money, factor):
        baskets = [(w, f) for w, f in product(range(14), repeat=2) if water + food + w + f <= 13]
        options = [(water + w, food + f, money - factor * (w + 2 * f)) for w, f in baskets]
        return max(value(day, region, *option) for option in options if option[2] >= 0)

    @cache
    def value(day, region, water, food, money):
        if region == 4:
            return money + 0.5 * (water + 2 * food)
        if day == len(weather):
            return -np.inf
        moves = [(region, 1, 0)] + [(3, 2, 30)] * (region == 3)
        moves += [(a + b - region, 2, 0) for a, b in EDGES if region in (a, b) and weather[day] != "sandstorm"]
        outcomes = [-np.inf]
        for there, factor, income in moves:
            state = (day + 1, there, water - factor * USE[weather[day]][0], food - factor * USE[weather[day]][1])
            if min(state) >= 0:
                outcomes.append(shop(*state, money + income, 2) if there == 5 else value(*state, money + income))
        return max(outcomes)

    return shop(0, 1, 0, 0, start_money, 1)


@pytest.mark.parametrize(("seed", "money"), [(0, 20), (1, 22), (2, 60), (3, 45), (5, 30)])
def test_small_games_agree_with_a_search_of_every_plan(seed, money):
    weather = np.random.default_rng(seed).choice(list(USE), 8, p=[0.7, 0.15, 0.15]).tolist()
    options = {"start": 1, "end": 4, "mines": [3], "villages": [5], "weather": " ".join(weather), "money": money}
    found = mmdesk.run("desert_crossing", MAP, **options, **SMALL).values["final_money"]

    assert (-np.inf if found is None else found) == by_the_rules(weather, money)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"weather": "sunny rain"}, "rain"),
        ({"mines": ["9"]}, "“9”"),
        ({"walk_factor": 1.5}, "whole"),
        ({"load_limit": 1e7, "water_use": [900] * 3, "food_use": [900] * 3}, "GB"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(mmdesk.InputError, match=words):
        mmdesk.run("desert_crossing", MAP, **{"start": 1, "end": 4, "weather": "hot " * 9} | options)
