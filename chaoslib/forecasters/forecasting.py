"""The values after the record's end."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from chaoslib import settings
from chaoslib.errors import InputError
from chaoslib.forecasters.arguments import as_leads, as_model, check_drivers, check_training, flood_level, name_of
from chaoslib.forecasters.distributions import SHARES, distributions
from chaoslib.forecasters.record import as_record
from chaoslib.kernels.threads import single_threaded_libraries
from chaoslib.results.figures import LEVEL, figure, percent, place_in, with_interval, with_unit
from chaoslib.results.result import SeriesResult
from chaoslib.results.units import Units
from chaoslib.series.gate import SeriesLike
from chaoslib.series.time_axis import labels_after


@dataclass(frozen=True, repr=False, eq=False)
class Forecast(SeriesResult):
    """`forecasts` has a row for each lead, and `quantiles` its 5%, 10%, ..., 95% points."""

    forecasts: pd.DataFrame
    quantiles: pd.DataFrame
    origin: Any
    flood: float
    model: str
    model_settings: dict[str, Any] = field(repr=False)
    history: pd.Series = field(repr=False)

    drawn_by = "fan_chart"

    def answer(self) -> str:
        first = self.forecasts.to_dict("records")[0]
        value = with_interval(first["forecast"], (first["lower"], first["upper"]), self.units.value)
        when = place_in(self.history.index, first["time"])
        return f"The forecast for {when}, {self.units.duration(first['lead'])} ahead, is {value}."

    def _notes(self) -> list[str]:
        narrowest = (self.forecasts["upper"] - self.forecasts["lower"]).min()
        return [
            f"The model is {self.model}, from the values up to {place_in(self.history.index, self.origin)}.",
            f"forecast is the mean, and lower and upper bound a {LEVEL}.",
            f"The flood threshold is {with_unit(figure(self.flood, narrowest), self.units.value)}.",
        ]

    def _table(self) -> pd.DataFrame:
        return self.forecasts.assign(flood_chance=self.forecasts["flood_chance"].map(percent))


@single_threaded_libraries()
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
    name, forecaster = name_of(model), as_model(model)
    check_drivers(record, {name: forecaster})
    origin = np.flatnonzero(~np.isnan(record.values))[-1:]
    past, overhang = record.head(origin[0] + 1), int(len(record) - 1 - origin[0])
    steps = tuple(lead + overhang for lead in leads)
    check_training(past, steps[-1], held_back=0)
    fitted, flood = forecaster.fit(past, steps, settings.whole("seed", seed, least=0)), flood_level(flood, past)
    made = [distributions(fitted, past, past, origin, step, flood) for step in steps]
    if not all(len(one.origins) for one in made):
        raise InputError("A gap among the last values keeps this model from forecasting. Use the model 'auto'.")
    table = pd.concat([pd.DataFrame(one.table()) for one in made], ignore_index=True)
    table.insert(0, "time", labels_after(record.index, leads))
    table.insert(0, "lead", leads)
    quantiles = pd.DataFrame([one.quantiles[0] for one in made], pd.Index(leads, name="lead"), SHARES)
    history = record.series()
    about = past.index[-1], flood, name, fitted.settings
    return Forecast(table, quantiles, *about, history, units=Units.of(history))
