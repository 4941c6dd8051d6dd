from mmdesk.i18n import msg
from mmdesk.methods import Example, Sample

ELECTRICITY = Sample("electricity", msg("A town's electricity use"), words=(msg("Year"), msg("Electricity use")))
RUNOFF = Sample("annual_runoff", msg("A river's annual runoff"), words=(msg("Year"), msg("Annual runoff")))
MOTHS = Sample(
    "moth_counts", msg("Moths trapped in an orchard"), words=(msg("Generation", "insects"), msg("Moths trapped"))
)
WEATHER = Sample(
    "daily_weather",
    msg("Daily weather"),
    words=(msg("Date"), msg("Weather"), msg("Sunny"), msg("Cloudy"), msg("Rainy")),
)
VISITORS_EXAMPLE = Example(
    {"column": "Museum visitors", "time": "Month", "horizon": 12},
    Sample("museum_visitors", msg("Monthly museum visitors"), words=(msg("Month"), msg("Museum visitors"))),
    msg("Monthly data with a season"),
)
