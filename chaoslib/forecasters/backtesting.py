"""Compare forecasters on the end of a record that none of them has seen."""

import functools
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from chaoslib import settings
from chaoslib.errors import InputError
from chaoslib.forecasters import MODELS
from chaoslib.forecasters.arguments import (
    as_leads,
    check_drivers,
    check_training,
    flood_level,
    named_models,
    uses_drivers,
)
from chaoslib.forecasters.distributions import Distributions, distributions
from chaoslib.forecasters.predictors import Scale
from chaoslib.forecasters.record import Record, as_record
from chaoslib.forecasters.scores import Trial, all_scores
from chaoslib.kernels.threads import single_threaded_libraries
from chaoslib.results.figures import LEVEL, in_unit, place_in
from chaoslib.results.result import SeriesResult
from chaoslib.results.units import Units
from chaoslib.series.gate import SeriesLike

TEST_FRACTION = 0.2
SHOWN_LEADS = 5


@dataclass(frozen=True, repr=False, eq=False)
class Backtest(SeriesResult):
    """`scores` has a row for each model and lead, `forecasts` one for each model, lead and origin."""

    scores: pd.DataFrame
    forecasts: pd.DataFrame
    settings: dict[str, Any]
    model_settings: dict[str, dict[str, Any]] = field(repr=False)
    history: pd.Series = field(repr=False)

    drawn_by = "skill_by_lead"

    @property
    def best_model(self) -> str:
        """The model with the highest mean skill over the leads."""
        skill = self.scores.groupby("model", sort=False)["skill"].mean()
        return "persistence" if skill.isna().all() else str(skill.idxmax())

    def answer(self) -> str:
        if self.best_model == "persistence":
            return "Over these leads, no model beats persistence, which repeats the last value."
        rows = self.scores[self.scores["model"] == self.best_model].dropna(subset="skill").sort_values("lead")
        skills = (
            f"{_skill_text(row, 'skill', LEVEL + ' ')} at {self.units.duration(row['lead'])}"
            for row in rows.iloc[[0, -1]].drop_duplicates("lead").to_dict("records")
        )
        return f"The best model is {self.best_model}, with a skill of {' and '.join(skills)}."

    def _notes(self) -> list[str]:
        tested = f"Tested on the last {self.settings['n_test']:,} values"
        return [
            f"{tested}, and trained up to {place_in(self.history.index, self.settings['trained_until'])}.",
            "skill is the share of persistence's squared error that is removed, and climate_skill of climatology's.",
            f"Both have a {LEVEL}. coverage is how often the forecasts' {LEVEL}s held what happened.",
            f"The drivers were used by {', '.join(self.settings['driven'])}." if self.settings["driven"] else "",
        ]

    def _table(self) -> pd.DataFrame:
        """A few leads, and the hydrologists' efficiencies only for a dated, skewed series such as a flow."""
        leads = np.sort(self.settings["leads"])
        rows = self.scores[self.scores["lead"].isin(leads[np.linspace(0, len(leads) - 1, SHOWN_LEADS).astype(int)])]
        like_a_flow = self.units.time not in ("sample", "second") and Scale.of(self.history.to_numpy()).skewed
        table = rows[["lead", "model", "RMSE"]].rename(columns={"RMSE": in_unit("RMSE", self.units.value)})
        for score in ("skill", "climate_skill"):
            table[score] = [_skill_text(row, score) for row in rows.to_dict("records")]
        return table.join(rows[["NSE", "KGE", "coverage"] if like_a_flow else ["coverage"]]).sort_values(
            "lead", kind="stable"
        )


def _skill_text(row: dict[Any, Any], score: str, level: str = "") -> str:
    """Near 1, what counts is the distance from 1."""
    shortfall = 1 - row[f"{score}_lower"]
    decimals = min(1 - math.floor(math.log10(shortfall)), 8) if 0 < shortfall < 0.1 else 2
    skill, lower, upper = (f"{row[score + end]:z.{decimals}f}" for end in ("", "_lower", "_upper"))
    return "–" if math.isnan(row[score]) else f"{skill} ({level}{lower} to {upper})"


@single_threaded_libraries()
def backtest(
    x: SeriesLike,
    *,
    leads: Iterable[int] | int = (1, 10, 20),
    models: Any = ("climatology", "auto"),
    test_fraction: float = TEST_FRACTION,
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
    check_drivers(record, chosen)
    if n_test is None:
        n_test = max(round(settings.number("test_fraction", test_fraction, below=1) * len(record)), 1)
    else:
        settings.unused("beside n_test", test_fraction=test_fraction != TEST_FRACTION)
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
    driven = [str(name) for name, model in chosen.items() if record.drivers.size and uses_drivers(model)]
    history = record.series()
    return Backtest(
        scores=pd.DataFrame([row for lead in leads for row in _scores(past, record, lead, made[lead], flood, seed)]),
        forecasts=pd.concat(tables, ignore_index=True),
        settings={
            "leads": leads,
            "n_test": n_test,
            "trained_until": past.index[-1],
            "flood": flood,
            "seed": seed,
            "driven": driven,
        },
        model_settings={name: fitted.settings for name, fitted in fits.items()},
        history=history,
        units=Units.of(history),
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
