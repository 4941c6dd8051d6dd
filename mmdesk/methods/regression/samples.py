from mmdesk.i18n import msg
from mmdesk.methods import Sample

APARTMENTS = Sample(
    "regression_apartments",
    msg("Apartment sales"),
    words=(
        *(msg("Floor area"), msg("Building age"), msg("Distance to metro"), msg("Location", "city"), msg("Sale price")),
        *(msg("Outskirts"), msg("Inner suburb"), msg("City center")),
    ),
)
_TRAITS = (
    msg("Ears per plot"),
    msg("Grains per ear"),
    msg("Grain weight"),
    msg("Plant height"),
    msg("Ear length"),
    msg("Leaf area"),
    msg("Days to ripen"),
)
WHEAT_TRAITS = [trait.template for trait in _TRAITS]
WHEAT = Sample("regression_wheat", msg("A wheat trial"), words=(*_TRAITS, msg("Grain yield")))
_DRIVERS = (msg("Industrial output"), msg("Retail sales"), msg("Fixed investment"), msg("Employment"), msg("Exports"))
ECONOMY_DRIVERS = [driver.template for driver in _DRIVERS]
ECONOMY = Sample(
    "regression_economy", msg("A city's fiscal revenue"), words=(msg("Year"), *_DRIVERS, msg("Fiscal revenue"))
)
DEMAND = Sample(
    "regression_demand", msg("Power demand and the weather"), words=(msg("Air temperature"), msg("Power demand"))
)
LOANS = Sample(
    "regression_loans",
    msg("Personal loans"),
    words=(
        *(msg("Yearly income"), msg("Debt ratio"), msg("Housing"), msg("Loan outcome")),
        *(msg("Owner"), msg("Tenant"), msg("Repaid"), msg("Defaulted")),
    ),
)
COMMUTERS = Sample(
    "regression_commuters",
    msg("How people get to work"),
    words=(msg("Commute distance"), msg("Yearly income"), msg("Way to work"), msg("Bus"), msg("Bicycle"), msg("Car")),
)
ROADS = Sample(
    "regression_roads",
    msg("Accidents on road sections"),
    words=(
        *(msg("Section length"), msg("Daily traffic"), msg("Curves per km"), msg("Road type"), msg("Accidents")),
        *(msg("Divided"), msg("Undivided")),
    ),
)
USERS = Sample("regression_users", msg("Users of a service by year"), words=(msg("Year"), msg("Users")))
COOLING = Sample("regression_cooling", msg("A cup of tea cooling"), words=(msg("Minutes"), msg("Water temperature")))
