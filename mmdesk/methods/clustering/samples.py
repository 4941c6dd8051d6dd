from mmdesk.i18n import msg
from mmdesk.methods import Sample

CUSTOMERS = Sample(
    "customers",
    msg("A shop's customers"),
    words=(msg("Customer"), msg("Age"), msg("Income"), msg("Visits a month"), msg("Spend a visit")),
)
