from mmdesk.i18n import msg
from mmdesk.methods import Family

FAMILY = Family(
    msg("Clustering and association"),
    icon="mdi6.chart-bubble",
    order=90,
    methods=("kmeans", "hierarchical_clustering", "dbscan", "association_rules"),
)
