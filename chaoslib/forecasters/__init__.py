"""The forecasting models. Pass their names to `backtest`, or instances to change their settings."""

from chaoslib.forecasters.arma import Arma, arma_orders
from chaoslib.forecasters.baselines import Climatology, Persistence
from chaoslib.forecasters.local_linear import LocalLinear
from chaoslib.forecasters.model import Model
from chaoslib.forecasters.network import Network

MODELS: dict[str, Model] = {
    "persistence": Persistence(),
    "climatology": Climatology(),
    "arma": Arma(),
    "dvs": LocalLinear(),
    "network": Network(),
}

__all__ = ["MODELS", "Arma", "Climatology", "LocalLinear", "Network", "Persistence", "arma_orders"]
