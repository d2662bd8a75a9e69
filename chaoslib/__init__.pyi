from . import classifiers as classifiers
from . import datasets as datasets
from . import forecasters as forecasters
from . import plots as plots
from . import refinement as refinement
from . import store as store
from . import systems as systems
from .errors import DataUnavailable as DataUnavailable
from .errors import InputError as InputError
from .evaluation.backtesting import backtest as backtest
from .forecasters.arma import arma_orders as arma_orders
from .forecasters.local_linear import dvs as dvs
from .nonlinearity.independence import bds as bds
from .phase_space.autocorrelation import autocorrelation_delay as autocorrelation_delay
from .phase_space.embedding import delay_states as delay_states
from .phase_space.embedding import derivative_states as derivative_states
from .refinement.algorithm import refine as refine

__version__: str
