"""The values after the record's end."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from chaoslib import settings
from chaoslib.errors import InputError
from chaoslib.evaluation.choosing import as_leads, as_model, check_training, flood_level
from chaoslib.evaluation.distributions import SHARES, distributions
from chaoslib.forecasters.record import as_record
from chaoslib.results import Result
from chaoslib.series.gate import SeriesLike
from chaoslib.series.time_axis import labels_after


@dataclass(frozen=True, repr=False, eq=False)
class Forecast(Result):
    """`forecasts` has a row for each lead, and `quantiles` its 5%, 10%, ..., 95% points."""

    forecasts: pd.DataFrame
    quantiles: pd.DataFrame
    origin: Any
    flood: float
    model_settings: dict[str, Any] = field(repr=False)
    history: pd.Series = field(repr=False)

    def _repr_html_(self) -> str:
        return self.forecasts.to_html(index=False, float_format="{:.4g}".format)


def forecast(
    x: SeriesLike,
    *,
    leads: Iterable[int] | int = (1, 2, 5, 10, 20),
    model: Any = "auto",
    drivers: Any = None,
    flood: float | None = None,
    seed: int = 0,
) -> Forecast:
    """The mean, the median, a 90% interval and the chance of passing `flood`, `leads` steps after the record's end.

    If the record ends in a gap, its last measured value is the origin, and the forecast reaches across the gap too.
    """
    record, leads = as_record(x, drivers), tuple(sorted(as_leads(leads)))
    origin = np.flatnonzero(~np.isnan(record.values))[-1:]
    past, overhang = record.head(origin[0] + 1), int(len(record) - 1 - origin[0])
    steps = tuple(lead + overhang for lead in leads)
    check_training(past, steps[-1], held_back=0)
    fitted, flood = as_model(model).fit(past, steps, settings.whole("seed", seed, least=0)), flood_level(flood, past)
    made = [distributions(fitted, past, past, origin, step, flood) for step in steps]
    if not all(len(one.origins) for one in made):
        raise InputError("A gap among the last values keeps this model from forecasting. Use the model 'auto'.")
    table = pd.concat([pd.DataFrame(one.table()) for one in made], ignore_index=True)
    table.insert(0, "time", labels_after(record.index, leads))
    table.insert(0, "lead", leads)
    quantiles = pd.DataFrame([one.quantiles[0] for one in made], pd.Index(leads, name="lead"), SHARES)
    return Forecast(table, quantiles, past.index[-1], flood, fitted.settings, pd.Series(record.values, record.index))
