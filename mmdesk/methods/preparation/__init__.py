from mmdesk.i18n import msg
from mmdesk.methods import Family

FAMILY = Family(
    msg("Data preparation"),
    icon="mdi6.broom",
    order=20,
    methods=("group_summary", "fill_missing", "outliers", "scale", "encode", "bin", "interpolate"),
)
