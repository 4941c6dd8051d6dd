from .api import export as export
from .api import read as read
from .api import run as run
from .errors import InputError as InputError
