"""Worked models to start from. A model whose names are words is translated as a whole."""

from mmdesk.i18n import msg
from mmdesk.methods import Example, Sample

_ROUTES = Sample(
    "model_shipping",
    msg("Freight rates from three plants"),
    words=(msg("Plant", "factory"), msg("Supply")),
)
_PROJECTS = Sample(
    "model_projects",
    msg("Twelve possible projects"),
    words=(msg("Project"), msg("Outlay"), msg("Profit"), msg("Risk"), msg("Jobs")),
)
_YIELDS = Sample(
    "model_yields",
    msg("The margin of each crop on each plot"),
    words=(msg("Plot", "land"), msg("Crop"), msg("Margin", "profit"), msg("Wheat"), msg("Maize"), msg("Beans")),
)
_TOWNS = Sample("model_towns", msg("Eight towns and their demand"), words=(msg("Town"), msg("Demand")))

WORKSHOP = Example(
    {
        "variables": msg("x1 >= 0  # tables made\nx2 >= 0  # chairs made"),
        "objective": msg("max profit = 90x1 + 40x2"),
        "constraints": msg("timber: 5x1 + 2x2 <= 400\nlabor: 3x1 + 2x2 <= 300\norders: x1 <= 70"),
    },
    title=msg("A production plan, with shadow prices"),
)
PRICE_SWEEP = Example(
    {**WORKSHOP.options, "objective": msg("max profit = p x1 + 40x2"), "stages": "p = [50, 65, 80, 95, 110, 125]"},
    title=msg("The same plan as a price changes"),
)
SHIPPING = Example(
    {
        "parameters": "c = matrix(B1..B4)\nd = [30, 65, 45, 50]",
        "variables": "x[i,j] >= 0 integer for i = 1..rows, j = 1..4",
        "objective": "min sum(c[i,j] x[i,j], i in 1..rows, j in 1..4)",
        "constraints": msg(
            "ship: sum(x[i,j], j, 1, 4) <= Supply[i] for i = 1..rows\nneed: sum(x[i,j], i, 1, rows) = d[j] for j = 1..4"
        ),
    },
    _ROUTES,
    msg("Transportation, from a table of costs"),
)
PROJECTS = Example(
    {
        "variables": "x[i] binary for i = 1..rows",
        "objective": "max sum(Profit[i] x[i], i, 1, rows)",
        "constraints": msg("budget: sum(Outlay[i] x[i], i, 1, rows) <= 300\nrivals: x[1] + x[2] <= 1"),
    },
    _PROJECTS,
    msg("Choosing projects (0-1)"),
)
ROTATION = Example(
    {
        "parameters": "P = set(Plot); C = set(Crop); Y = 2025..2027\nm = lookup(Margin, Plot, Crop)",
        "variables": "x[p,c,y] binary for p in P, c in C, y in Y where exists(m[p,c])",
        "objective": "max sum(m[p,c] x[p,c,y], p in P, c in C, y in Y where exists(m[p,c]))",
        "constraints": msg(
            "one: sum(x[p,c,y], c in C where exists(m[p,c])) = 1 for p in P, y in Y\n"
            "rotate: x[p,c,y] + x[p,c,y+1] <= 1 for p in P, c in C, y in Y where exists(x[p,c,y+1])\n"
            'soil: sum(x[p,"Beans",y], y in Y) >= 1 for p in P'
        ),
    },
    _YIELDS,
    msg("Crop rotation, with named sets"),
)
CAN = Example(
    {
        "variables": msg("1 <= r <= 8  # radius\n2 <= h <= 20  # height"),
        "objective": "min S = 2π r² + 2π r h",
        "constraints": msg("volume: π r² h >= 355"),
    },
    title=msg("The can that needs the least metal"),
)
DEPOT = Example(
    {
        "variables": "0 <= a, b <= 100",
        "objective": "min sum(Demand[i] sqrt((a - X[i])² + (b - Y[i])²), i, 1, rows)",
    },
    _TOWNS,
    msg("Placing a depot among towns"),
)
RIPPLES = Example(
    {"variables": "-3 <= x, y <= 3", "objective": "min 20 + (x - 1)² + y² - 10cos(2π(x - 1)) - 10cos(2π y)"},
    title=msg("A function with many local minima"),
)
VESSEL = Example(
    {
        "parameters": "s = 0.0625m; h = 0.0625n",
        "variables": "1 <= m, n <= 99 integer\n10 <= R, L <= 200",
        "objective": "min 0.6224s R L + 1.7781h R² + 3.1661s² L + 19.84s² R",
        "constraints": "s >= 0.0193R\nh >= 0.00954R\nπ R² L + (4/3)π R³ >= 1296000",
    },
    title=msg("A pressure vessel, with integers and constraints"),
)
FOUR_VALLEYS = Example(
    {"variables": "-5 <= x, y <= 5", "objective": "min (x² + y - 11)² + (x + y² - 7)²", "optima": 4, "runs": 2},
    title=msg("Four optima at once"),
)
MOVING_PEAKS = Example(
    {
        "variables": "0 <= x <= 10",
        "objective": "max (9 - t) exp(-(x - 2 - 0.2t)²) + (2 + t) exp(-(x - 8)²)",
        "stages": "t = 1..6",
        "generations": 60,
    },
    title=msg("An objective that changes over time"),
)
TEXTBOOK_BITS = Example(
    {
        "variables": "0 <= x <= 9",
        "objective": "max x + 10sin(5x) + 7cos(4x)",
        "variant": "classic",
        "encoding": "binary",
        "selection": "roulette",
        "crossover": "single_point",
        "generations": 100,
    },
    title=msg("The textbook algorithm: bits and a roulette wheel"),
)
BEAM = Example(
    {
        "variables": "2 <= b <= 10\n5 <= h <= 30",
        "objective": msg("area: min b h\nsag: min 50000/(b h³)"),
        "constraints": msg("strength: b h² >= 600\nshape: h <= 4b"),
    },
    title=msg("A beam: light against stiff"),
)
PORTFOLIO = Example(
    {
        "variables": "x[i] binary for i = 1..rows",
        "objective": msg(
            "gain: max sum(Profit[i] x[i], i, 1, rows)\n"
            "danger: min sum(Risk[i] x[i], i, 1, rows)\n"
            "work: max sum(Jobs[i] x[i], i, 1, rows)"
        ),
        "constraints": "sum(Outlay[i] x[i], i, 1, rows) <= 300",
    },
    _PROJECTS,
    msg("Projects: profit, risk and jobs"),
)
