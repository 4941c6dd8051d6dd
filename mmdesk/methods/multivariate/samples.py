from mmdesk.i18n import msg
from mmdesk.methods import Sample

_ECONOMY = (msg("GDP per head"), msg("Retail sales"), msg("Tax revenue"))
_LIVING = (msg("Green cover"), msg("Clean-air days"), msg("Smog level"))
_ITEMS = (
    *(msg("Food is tasty"), msg("Food is fresh"), msg("Menu is varied")),
    *(msg("Staff are polite"), msg("Service is quick"), msg("Complaints are heard")),
    *(msg("Prices are fair"), msg("Portions are ample"), msg("Offers are good")),
)
ECONOMY, LIVING, ITEMS = ([word.template for word in words] for words in (_ECONOMY, _LIVING, _ITEMS))

CITIES = Sample("city_development", msg("The development of 36 cities"), (msg("City"), *_ECONOMY, *_LIVING))
CANTEEN = Sample("canteen_survey", msg("A canteen's satisfaction survey"), _ITEMS)
_BODY = (msg("Body weight"), msg("Waist size"), msg("Resting pulse"))
_FITNESS = (msg("Pull-ups"), msg("Sit-ups"), msg("Long jump"))
BODY, FITNESS = ([word.template for word in words] for words in (_BODY, _FITNESS))
FITNESS_TESTS = Sample("fitness_tests", msg("Students' fitness tests"), (*_BODY, *_FITNESS))
DAILY_LOADS = Sample("daily_loads", msg("Three weeks of power load"), (msg("Day number"),))
