"""The forecasting models. Pass their names to `backtest` or `forecast`, or instances to change their settings."""

from chaoslib.forecasters.arma import Arma, arma_orders
from chaoslib.forecasters.baselines import Climatology, Persistence
from chaoslib.forecasters.hybrid import Hybrid
from chaoslib.forecasters.local_linear import LocalLinear
from chaoslib.forecasters.model import Model
from chaoslib.forecasters.network import Network
from chaoslib.forecasters.regressor import Regressor

MODELS: dict[str, Model] = {
    "persistence": Persistence(),
    "climatology": Climatology(),
    "arma": Arma(),
    "dvs": LocalLinear(),
    "network": Network(),
    "lstm": Network(dim=30, max_epochs=60, patience=8, recurrent=True),
    "auto": Hybrid(),
}

__all__ = [
    "MODELS",
    "Arma",
    "Climatology",
    "Hybrid",
    "LocalLinear",
    "Network",
    "Persistence",
    "Regressor",
    "arma_orders",
]
