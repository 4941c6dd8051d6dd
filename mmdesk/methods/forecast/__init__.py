from mmdesk.i18n import msg
from mmdesk.methods import Family

FAMILY = Family(
    msg("Forecasting"),
    icon="mdi6.trending-up",
    order=50,
    methods=("gm11", "exponential_smoothing", "arima", "neural_forecast", "markov_chain"),
)
