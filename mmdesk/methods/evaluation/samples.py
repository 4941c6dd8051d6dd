from mmdesk.i18n import msg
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
