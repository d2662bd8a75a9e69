"""Compare forecasters on the end of a record that none of them has seen."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from chaoslib import settings
from chaoslib.errors import InputError
from chaoslib.evaluation.intervals import error_quantiles
from chaoslib.evaluation.scores import point_scores
from chaoslib.forecasters import MODELS
from chaoslib.forecasters.model import Fitted, Model, Record
from chaoslib.results import Result
from chaoslib.series.gate import Floats, Ints, SeriesLike, as_series

MIN_TRAINING = 50
BOUNDS = np.array([0.05, 0.95])


@dataclass(frozen=True, repr=False, eq=False)
class Backtest(Result):
    """`scores` has a row for each model and lead, `forecasts` one for each model, lead and origin."""

    scores: pd.DataFrame
    forecasts: pd.DataFrame
    settings: dict[str, Any]
    model_settings: dict[str, dict[str, Any]] = field(repr=False)

    def _repr_html_(self) -> str:
        return self.scores.to_html(index=False, float_format="{:.4g}".format)


def backtest(
    x: SeriesLike,
    *,
    leads: Iterable[int] | int = (1, 10, 20),
    models: Iterable[str] | Mapping[str, str | Model] | str = ("arma", "dvs", "network"),
    test_fraction: float = 0.2,
    n_test: int | None = None,
    seed: int = 0,
) -> Backtest:
    """Forecast each of the last `n_test` values (default: `test_fraction` of them) from each of `leads` steps before.

    Models are scaled, tuned and trained on the values up to the earliest origin, and later read the record up to each
    origin only. Persistence is always among them. A forecast that a gap prevents is left out, and at each lead all
    models are scored on the origins that they share.
    """
    series = as_series(x)
    record = Record(series.to_numpy(), series.index)
    leads, chosen = settings.wholes("leads", leads), _named(models)
    seed = settings.whole("seed", seed, least=0)
    if n_test is None:
        n_test = max(round(settings.number("test_fraction", test_fraction, below=1) * len(record)), 1)
    first_target = len(record) - settings.whole("n_test", n_test)
    past = record.head(max(first_target - max(leads) + 1, 0))
    _check_training(past, max(leads), n_test)

    tables, fits = [], {}
    for name, model in chosen.items():
        fits[name] = model.fit(past, leads, seed)
        for lead in leads:
            origins = _scorable(record, first_target - lead, lead)
            if not len(origins):
                raise InputError(f"Gaps leave nothing to forecast at lead {lead} in the test period. Lengthen it.")
            tables.append(_forecast_table(fits[name], past, record, origins, lead).assign(model=name, lead=lead))
    forecasts = pd.concat(tables, ignore_index=True).dropna(subset="forecast", ignore_index=True)
    scores = pd.DataFrame([row for lead in leads for row in _scores(forecasts, list(chosen), lead)])
    forecasts["origin"] = record.index[forecasts["position"]]
    return Backtest(
        scores=scores,
        forecasts=forecasts[["model", "origin", "lead", "observed", "forecast", "lower", "upper"]],
        settings={"leads": leads, "n_test": n_test, "trained_until": past.index[-1], "seed": seed},
        model_settings={name: fitted.settings for name, fitted in fits.items()},
    )


def _named(models: Iterable[str] | Mapping[str, str | Model] | str) -> dict[str, Model]:
    if not isinstance(models, Mapping):
        models = {settings.choice("model", name, MODELS): name for name in settings.one_or_more("models", models)}
    if models.get("persistence", "persistence") not in ("persistence", MODELS["persistence"]):
        raise InputError("The name 'persistence' is kept for the baseline. Give your model another.")
    return {"persistence": MODELS["persistence"]} | {
        name: model if isinstance(model, Model) else MODELS[settings.choice("model", model, MODELS)]
        for name, model in models.items()
    }


def _check_training(past: Record, lead: int, n_test: int) -> None:
    measured = past.values[~np.isnan(past.values)]
    if len(measured) < MIN_TRAINING + lead:
        raise InputError(
            f"Testing on {n_test} values at lead {lead} needs at least {MIN_TRAINING + 2 * lead + n_test - 1} measured "
            "values. Give a longer series, or shorten the leads or the test period."
        )
    if np.ptp(measured) == 0:
        raise InputError(
            "The series is constant before the test period, so nothing can be learnt. Shorten that period."
        )


def _scorable(record: Record, first: int, lead: int) -> Ints:
    """The origins from `first` on whose own value and whose outcome are both measured."""
    return first + np.flatnonzero(~np.isnan(record.values[first:-lead] + record.values[first + lead :]))


def _forecast_table(fitted: Fitted, past: Record, record: Record, origins: Ints, lead: int) -> pd.DataFrame:
    forecast = fitted.predict(record, origins, lead)
    lower, upper = (forecast[:, None] + _error_bounds(fitted, past, record.values[origins], lead)).T
    observed = record.values[origins + lead]
    return pd.DataFrame(
        {"position": origins, "observed": observed, "forecast": forecast, "lower": lower, "upper": upper}
    )


def _error_bounds(fitted: Fitted, past: Record, levels: Floats, lead: int) -> Floats:
    origins = _scorable(past, len(past) // 4, lead)
    errors = past.values[origins + lead] - fitted.predict(past, origins, lead) if len(origins) else np.empty(0)
    known = ~np.isnan(errors)
    if not known.any():
        raise InputError(f"Gaps leave no past error from which to build intervals at lead {lead}. Shorten the lead.")
    return error_quantiles(past.values[origins[known]], errors[known], levels, BOUNDS)


def _scores(forecasts: pd.DataFrame, names: list[str], lead: int) -> list[dict[str, Any]]:
    rows = forecasts[forecasts["lead"] == lead]
    shared = rows[rows.groupby("position")["model"].transform("size") == len(names)]
    if shared.empty:
        raise InputError(f"Gaps leave no origin at lead {lead} from which every model can forecast. Use fewer models.")
    made = {name: shared.loc[shared["model"] == name, "forecast"].to_numpy() for name in names}
    observed = shared.loc[shared["model"] == "persistence", "observed"].to_numpy()
    return [{"model": name, "lead": lead, **point_scores(observed, made[name], made["persistence"])} for name in names]
