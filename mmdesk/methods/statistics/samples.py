from mmdesk.i18n import msg
from mmdesk.methods import Sample

STUDENTS = Sample(
    "students",
    msg("A survey of students"),
    words=(
        *(
            msg("Student ID"),
            msg("Class", "school"),
            msg("Commute"),
            msg("Study hours"),
            msg("Sleep hours"),
            msg("Exam score"),
        ),
        *(msg("Class A"), msg("Class B"), msg("Class C"), msg("Walk"), msg("Bicycle"), msg("Bus")),
    ),
)
FIELD_TRIAL = Sample(
    "field_trial",
    msg("A wheat field trial"),
    words=(
        *(msg("Plot number"), msg("Irrigation"), msg("Fertilizer"), msg("Grain yield"), msg("Pests found")),
        *(msg("Drip-fed"), msg("Rain-fed"), msg("Unfertilized"), msg("Manure"), msg("Urea"), msg("Compound NPK")),
    ),
)
TRAINING = Sample(
    "training_pulse",
    msg("Resting pulse during a training program"),
    words=(msg("Participant"), msg("Week 0"), msg("Week 4"), msg("Week 8")),
)
STORMS = Sample(
    "summer_storms", msg("Summer storms at one station"), words=(msg("Storm rainfall"), msg("Air temperature"))
)
COMMUTERS = Sample(
    "commuters",
    msg("How a city's residents get to work"),
    words=(
        *(msg("Home district"), msg("Travel mode"), msg("People asked")),
        *(msg("Downtown"), msg("Inner suburbs"), msg("Outer suburbs")),
        *(msg("Walk"), msg("Bicycle"), msg("Bus"), msg("Private car")),
    ),
)
