from mmdesk.i18n import msg
from mmdesk.methods import Sample

ROADS = Sample(
    "road_network", msg("Roads between villages"), words=(msg("One end"), msg("Other end"), msg("Road length"))
)
DELIVERY_STOPS = Sample("delivery_stops", msg("A courier's stops"), words=(msg("Delivery point"),))
CITIES = Sample(
    "city_positions",
    msg("Ten cities"),
    words=(
        *(msg("City"), msg("Latitude"), msg("Longitude"), msg("Beijing"), msg("Shanghai"), msg("Guangzhou")),
        *(msg("Chengdu"), msg("Xi'an"), msg("Wuhan"), msg("Lanzhou"), msg("Guiyang"), msg("Fuzhou"), msg("Jinan")),
    ),
    source=msg("The positions are rounded to a tenth of a degree."),
)
TRAVEL_TIMES = Sample("travel_times", msg("Minutes between sights"), words=(msg("Sight"),))
RELAY = Sample(
    "relay_times",
    msg("Swimmers' times in seconds"),
    words=(msg("Swimmer"), msg("Backstroke"), msg("Breaststroke"), msg("Butterfly"), msg("Freestyle")),
)
FREIGHT = Sample(
    "freight_rates", msg("Freight rates to four markets"), words=(msg("Factory"), msg("Supply"), msg("Demand"))
)
_CONTEST = msg("The map of problem B of the 2020 China Undergraduate Mathematical Contest in Modeling.")
_BORDERS = (msg("Region"), msg("Neighboring region"))
DESERT_LEVEL_1 = Sample("desert_map_1", msg("Desert map, level 1"), _BORDERS, _CONTEST)
DESERT_LEVEL_2 = Sample("desert_map_2", msg("Desert map, level 2"), _BORDERS, _CONTEST)
