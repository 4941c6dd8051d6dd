from mmdesk.i18n import msg
from mmdesk.methods import Sample

PRODUCT = msg("Product", "goods")
_PRODUCE = (msg("Spinach"), msg("Lettuce"), msg("Eggplant"), msg("Pepper"), msg("Mushroom"))
_SALES_WORDS = (msg("Date"), PRODUCT, msg("Kilograms"), msg("Unit price"), *_PRODUCE)
SALES = Sample("steps_sales", msg("Vegetable sales, first half year"), _SALES_WORDS)
JULY_SALES = Sample("steps_sales_july", msg("Vegetable sales, July"), _SALES_WORDS)
PRODUCTS = Sample(
    "steps_products",
    msg("Vegetable list"),
    (PRODUCT, msg("Product group"), msg("Loss rate"), msg("Leaf vegetables"), msg("Fruit vegetables"), *_PRODUCE[:4]),
)
ORDERS = Sample("steps_orders", msg("Weekly orders by supplier"), (msg("Supplier"), msg("Material")))
YEARBOOK = Sample(
    "steps_yearbook",
    msg("A page of a yearbook"),
    (msg("Indicator"), msg("Population", "people"), msg("Retail sales"), msg("Grain output")),
)
CROPS = Sample(
    "steps_crops",
    msg("Crop yields and prices"),
    (
        *(msg("Plot", "land"), msg("Crop"), msg("Yield", "crop"), msg("Price range")),
        *(msg("Wheat"), msg("Corn"), msg("Soybean"), msg("Millet")),
    ),
)
MEDALS = Sample(
    "steps_medals",
    msg("Medal winners"),
    (msg("Year"), msg("Country"), msg("Event", "sport"), msg("Athlete"), msg("Relay"), msg("Rowing"), msg("Diving")),
)
CITIES = Sample(
    "steps_cities",
    msg("Output of three cities"),
    (msg("City"), msg("Year"), msg("Eastport"), msg("Northfield"), msg("Westlake")),
)
GLASS = Sample("steps_glass", msg("Oxides in glass samples"), (msg("Sampling point"),))
OXIDES = ["SiO2", "K2O", "CaO", "Al2O3", "PbO"]
