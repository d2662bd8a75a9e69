"""Compare forecasters on the end of a record that none of them has seen."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from chaoslib import settings
from chaoslib.errors import InputError
from chaoslib.evaluation.choosing import as_leads, check_training, flood_level, named_models
from chaoslib.evaluation.distributions import Distributions, distributions
from chaoslib.evaluation.scores import Trial, all_scores
from chaoslib.forecasters import MODELS
from chaoslib.forecasters.record import Record, as_record
from chaoslib.results import Result
from chaoslib.series.gate import SeriesLike

HEADLINE = ["model", "lead", "n", "RMSE", "R", "skill", "skill_lower", "skill_upper", "NSE", "coverage"]


@dataclass(frozen=True, repr=False, eq=False)
class Backtest(Result):
    """`scores` has a row for each model and lead, `forecasts` one for each model, lead and origin."""

    scores: pd.DataFrame
    forecasts: pd.DataFrame
    settings: dict[str, Any]
    model_settings: dict[str, dict[str, Any]] = field(repr=False)

    def _repr_html_(self) -> str:
        return self.scores[HEADLINE].to_html(index=False, float_format="{:.4g}".format)


def backtest(
    x: SeriesLike,
    *,
    leads: Iterable[int] | int = (1, 10, 20),
    models: Any = ("climatology", "auto"),
    test_fraction: float = 0.2,
    n_test: int | None = None,
    drivers: Any = None,
    flood: float | None = None,
    seed: int = 0,
) -> Backtest:
    """Forecast each of the last `n_test` values (default: `test_fraction` of them) from each of `leads` steps before.

    Models are scaled, tuned and trained on the values up to the earliest origin, and later read the record and its
    `drivers` up to each origin only. `models` holds names, forecasters or scikit-learn regressors, or maps your own
    names to them; persistence is always among them. `flood` is the level whose chance of being passed is forecast, by
    default the training period's top 5%. A forecast that a gap prevents is left out, and at each lead all models are
    scored on the origins that they share.
    """
    record, leads, chosen = as_record(x, drivers), as_leads(leads), named_models(models)
    seed = settings.whole("seed", seed, least=0)
    if n_test is None:
        n_test = max(round(settings.number("test_fraction", test_fraction, below=1) * len(record)), 1)
    first_target = len(record) - settings.whole("n_test", n_test)
    past = record.head(max(first_target - max(leads) + 1, 0))
    check_training(past, max(leads), held_back=n_test + max(leads) - 1)
    flood, origins = flood_level(flood, past), {lead: record.scorable(lead, first_target - lead) for lead in leads}
    if not all(map(len, origins.values())):
        raise InputError("Gaps leave nothing to forecast in the test period. Lengthen it, or trim the series.")

    fits = {name: model.fit(past, leads, seed) for name, model in chosen.items()}
    made = {
        lead: {name: distributions(fitted, past, record, origins[lead], lead, flood) for name, fitted in fits.items()}
        for lead in leads
    }
    tables = [_table(record, name, lead, made[lead][name]) for name in chosen for lead in leads]
    return Backtest(
        scores=pd.DataFrame([row for lead in leads for row in _scores(past, record, lead, made[lead], flood, seed)]),
        forecasts=pd.concat(tables, ignore_index=True),
        settings={"leads": leads, "n_test": n_test, "trained_until": past.index[-1], "flood": flood, "seed": seed},
        model_settings={name: fitted.settings for name, fitted in fits.items()},
    )


def _table(record: Record, name: str, lead: int, made: Distributions) -> pd.DataFrame:
    about = {
        "model": name,
        "origin": record.index[made.origins],
        "lead": lead,
        "observed": record.values[made.origins + lead],
    }
    return pd.DataFrame(about | made.table())


def _scores(
    past: Record, record: Record, lead: int, made: dict[str, Distributions], flood: float, seed: int
) -> list[dict[str, Any]]:
    shared = functools.reduce(np.intersect1d, [one.origins for one in made.values()])
    if not len(shared):
        raise InputError(f"Gaps leave no origin at lead {lead} from which every model can forecast. Use fewer models.")
    climatology = MODELS["climatology"].fit(past, (lead,), seed).predict(record, shared, lead).mean
    low_flow, high_origin = np.nanquantile(past.values, [0.25, 0.9])
    trial = Trial(lead, record.values[shared + lead], record.values[shared], climatology, flood, low_flow, high_origin)
    rows = []
    for name, one in made.items():
        kept = np.isin(one.origins, shared)
        on_shared = Distributions(shared, one.mean[kept], one.quantiles[kept], one.flood_chance[kept])
        rows.append({"model": name, "lead": lead, **all_scores(trial, on_shared, settings.generator(seed, lead))})
    return rows
