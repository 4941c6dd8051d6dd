from mmdesk.i18n import msg
from mmdesk.methods import Sample

CUSTOMERS = Sample(
    "customers",
    msg("A shop's customers"),
    words=(msg("Customer"), msg("Age"), msg("Income"), msg("Visits a month"), msg("Spend a visit")),
)
CITIES = Sample(
    "city_profiles",
    msg("Eighteen cities"),
    words=(
        msg("City"),
        msg("GDP per person"),
        msg("Share of services"),
        msg("Share of industry"),
        msg("Fine particles"),
        msg("Green cover"),
        msg("Patents"),
    ),
)
PICKUPS = Sample("taxi_pickups", msg("Where taxis picked up passengers"), words=(msg("East (km)"), msg("North (km)")))
RECEIPTS = Sample(
    "grocery_receipts",
    msg("A grocery's receipts"),
    words=(
        msg("Receipt"),
        msg("Product", "shop"),
        msg("Bread"),
        msg("Milk"),
        msg("Eggs"),
        msg("Butter"),
        msg("Beer"),
        msg("Peanuts"),
        msg("Noodles"),
        msg("Sausage"),
        msg("Apples"),
        msg("Yogurt"),
    ),
)
