from mmdesk.i18n import msg
from mmdesk.methods import Family

FAMILY = Family(msg("Handing in"), icon="mdi6.file-send-outline", order=120)
