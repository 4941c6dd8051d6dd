from .accuracy import Accuracy as Accuracy
from .accuracy import forecast_accuracy as forecast_accuracy
from .accuracy import naive_forecast as naive_forecast
from .grey import GreyForecast as GreyForecast
from .grey import GreyModel as GreyModel
from .grey import grey_forecast as grey_forecast
