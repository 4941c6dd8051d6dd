from mmdesk.i18n import msg
from mmdesk.methods import Sample

RISKS = (msg("Low risk"), msg("Medium risk"), msg("High risk"))
AIR = Sample(
    "steps_air",
    msg("Daily air quality"),
    (
        *(msg("Date"), msg("Air temperature"), msg("Humidity"), msg("Wind"), msg("Health risk")),
        *(msg("North wind"), msg("East wind"), msg("South wind"), msg("Calm"), *RISKS),
    ),
)
LAKE = Sample("steps_lake", msg("Temperatures in a lake"), (msg("Water depth"), msg("Water temperature")))
