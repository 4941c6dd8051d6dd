from collections.abc import Sequence

from mmdesk.i18n import Message, msg
from mmdesk.methods import Example, Sample

RIVERS = Sample(
    "rivers",
    msg("River water quality"),
    words=(msg("River"), msg("Dissolved oxygen"), msg("Bacteria"), msg("Nutrients"), msg("Clarity")),
)
RIVER_INDICATORS = {
    "columns": ["Dissolved oxygen", "pH", "Bacteria", "Nutrients", "Clarity"],
    "label": "River",
    "cost_columns": ["Bacteria"],
    "best_values": {"pH": 7},
    "best_intervals": {"Nutrients": [10, 20]},
}
RIVER_EXAMPLE = Example(RIVER_INDICATORS, RIVERS)

_CRITERIA = _COST, _TRANSPORT, _WORKFORCE, _ENVIRONMENT = (
    msg("Land cost"),
    msg("Transport links"),
    msg("Workforce"),
    msg("Surroundings"),
)
_SITES = [msg("Harbor site"), msg("Suburban site"), msg("Valley site")]


def _judgments(parent: Message, items: Sequence[Message], *upper: list[int | str]) -> dict[str, object]:
    """From the rows of the triangle above the diagonal."""
    values = [[*[None] * place, 1, *cells] for place, cells in enumerate([*upper, []])]
    return {"parent": parent, "items": list(items), "values": values}


AHP_EXAMPLES = [
    Example(
        {
            "matrices": [
                _judgments(msg("Choosing a factory site"), _CRITERIA, [2, 3, 5], [2, 4], [2]),
                _judgments(_COST, _SITES, ["1/2", "1/5"], ["1/3"]),
                _judgments(_TRANSPORT, _SITES, [2, 7], [4]),
                _judgments(_WORKFORCE, _SITES, ["1/2", 3], [5]),
                _judgments(_ENVIRONMENT, _SITES, [1, "1/3"], ["1/2"]),
            ]
        },
        title=msg("Choosing a factory site"),
    ),
    Example(
        {"matrices": [_judgments(msg("Choosing a factory site"), _CRITERIA, [2, 3, "1/5"], [2, 4], [2])]},
        title=msg("A matrix that needs a revision"),
    ),
]

_PARK_INDICATORS = (msg("Green space"), msg("Accessibility"), msg("Facilities"), msg("Safety"), msg("Night lighting"))
DELPHI_EXAMPLE = Example(
    {
        "columns": [name.template for name in _PARK_INDICATORS],
        "label": "Expert",
        "round_column": "Round",
        "full_score": 5,
    },
    Sample(
        "park_experts", msg("Experts on city parks"), words=(msg("Round", "survey"), msg("Expert"), *_PARK_INDICATORS)
    ),
)

_HARVEST_FACTORS = (msg("Fertilizer used"), msg("Irrigated area"), msg("Machine power"), msg("Flooded area"))
GREY_EXAMPLES = [
    Example(
        {
            "reference": "Grain output",
            "columns": [name.template for name in _HARVEST_FACTORS],
            "label": "Year",
            "cost_columns": ["Flooded area"],
        },
        Sample(
            "county_harvest", msg("A county's harvests"), words=(msg("Year"), msg("Grain output"), *_HARVEST_FACTORS)
        ),
        msg("What grain output follows"),
    ),
    Example(RIVER_INDICATORS | {"mode": "ranking", "weighting": "entropy"}, RIVERS, msg("Ranking rivers")),
]

_LIBRARIES = Sample(
    "town_libraries",
    msg("Town libraries"),
    words=(msg("Town library"), msg("Librarians"), msg("Book budget"), msg("Books lent"), msg("Library visits")),
)
DEA_EXAMPLES = [
    Example(
        {"inputs": ["Librarians", "Book budget"], "outputs": ["Books lent", "Library visits"], "label": "Town library"},
        _LIBRARIES,
        msg("Two inputs and two outputs"),
    ),
    Example(
        {"inputs": ["Book budget"], "outputs": ["Books lent"], "label": "Town library"},
        _LIBRARIES,
        msg("One input and one output, with the frontier"),
    ),
]

_RATINGS = _EXCELLENT, _GOOD, _FAIR, _POOR = (
    msg("Excellent", "rating"),
    msg("Good", "rating"),
    msg("Fair", "rating"),
    msg("Poor", "rating"),
)
_FOOD = (msg("Taste"), msg("Freshness"), msg("Variety of dishes"))
_SERVICE = (msg("Waiting time"), msg("Cleanliness"))
_CANTEEN = Sample(
    "canteen_votes", msg("A canteen survey"), words=(msg("Factor", "evaluation"), *_RATINGS, *_FOOD, *_SERVICE)
)
_WATER = {"columns": ["Dissolved oxygen", "Bacteria", "Clarity"], "label": "River"}


def _function(factor: str, grade: Message, type: str, shape: str, *parameters: float) -> dict[str, object]:
    return {"factor": factor, "grade": grade, "type": type, "shape": shape, "parameters": list(parameters)}


FUZZY_EXAMPLES = [
    Example(
        {
            "columns": [grade.template for grade in _RATINGS],
            "label": "Factor",
            "hierarchy": {msg("The food"): list(_FOOD), msg("The service"): list(_SERVICE)},
            "weights": dict(zip((*_FOOD, *_SERVICE), (0.5, 0.3, 0.2, 0.4, 0.6), strict=True))
            | {msg("The food"): 0.6, msg("The service"): 0.4},
            "grade_scores": [95, 80, 65, 40],
        },
        _CANTEEN,
        msg("Votes on two levels"),
    ),
    Example(
        _WATER
        | {
            "source": "standards",
            "grades": list(_RATINGS),
            "standards": {"Dissolved oxygen": [9, 7, 5, 3], "Bacteria": [10, 25, 40, 55], "Clarity": [90, 70, 50, 30]},
        },
        RIVERS,
        msg("Measurements and grade standards"),
    ),
    Example(
        {
            "source": "functions",
            "columns": ["Dissolved oxygen", "Bacteria"],
            "label": "River",
            "grades": [_GOOD, _FAIR, _POOR],
            "functions": [
                _function("Dissolved oxygen", _GOOD, "large", "ridge", 6, 8.5),
                _function("Dissolved oxygen", _FAIR, "middle", "normal", 6, 1.5),
                _function("Dissolved oxygen", _POOR, "small", "ridge", 3.5, 6),
                _function("Bacteria", _GOOD, "small", "trapezoid", 15, 30),
                _function("Bacteria", _FAIR, "middle", "trapezoid", 15, 30, 35, 50),
                _function("Bacteria", _POOR, "large", "trapezoid", 35, 50),
            ],
        },
        RIVERS,
        msg("Measurements and membership functions"),
    ),
]
