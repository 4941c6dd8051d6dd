from mmdesk.i18n import msg
from mmdesk.methods import Family

FAMILY = Family(msg("Charts"), icon="mdi6.chart-line", order=25, methods=("chart",))
