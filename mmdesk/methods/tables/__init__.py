from mmdesk.i18n import msg
from mmdesk.methods import Family

FAMILY = Family(
    msg("Table steps"),
    icon="mdi6.table-edit",
    order=10,
    methods=(
        *("compute_column", "filter_rows", "sort_rows", "join_tables", "append_tables", "unpivot", "transpose"),
        *("remove_duplicates", "split_column", "recode", "lag"),
    ),
)
