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
