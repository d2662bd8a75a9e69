"""Forecasts against what happened."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from chaoslib.evaluation.backtesting import Backtest
from chaoslib.evaluation.forecasting import Forecast
from chaoslib.plots.style import BLUE, COLOURS, GREY, MARKERS, RED, plain


def observed_against_forecast(result: Backtest, model: str, lead: int, ax: Axes, unit: str = "") -> None:
    rows = _rows(result, model, lead)
    ax.plot(rows["observed"], rows["forecast"], ".", alpha=0.6, markersize=3)
    ax.axline((rows["observed"].min(),) * 2, slope=1, color=GREY, linewidth=0.8)
    r = result.scores.set_index(["model", "lead"]).loc[(model, lead), "R"]
    suffix = f" ({plain(unit)})" if unit else ""
    ax.set(title=f"{plain(model)}, lead {lead}: R = {r:.3f}", xlabel=f"observed{suffix}", ylabel=f"forecast{suffix}")


def forecast_track(result: Backtest, model: str, lead: int, ax: Axes, unit: str = "", last: int = 400) -> None:
    """The `last` forecasts with their 90% intervals, each drawn at its origin with the value that it aimed at."""
    rows = _rows(result, model, lead).tail(last)
    origins = pd.Index(rows["origin"])
    origins = origins.to_timestamp() if isinstance(origins, pd.PeriodIndex) else origins
    ax.fill_between(origins, rows["lower"], rows["upper"], color=BLUE, alpha=0.2, linewidth=0, label="90% interval")
    ax.plot(origins, rows["observed"], color="k", linewidth=0.8, label="observed")
    ax.plot(origins, rows["forecast"], "--", color=BLUE, label="forecast")
    ax.set(title=f"{plain(model)}, lead {lead}", xlabel="origin", ylabel=plain(unit))
    ax.margins(y=0.2)
    ax.legend(ncols=3, loc="upper left")


def _rows(result: Backtest, model: str, lead: int) -> pd.DataFrame:
    return result.forecasts[(result.forecasts["model"] == model) & (result.forecasts["lead"] == lead)]


def fan_chart(result: Forecast, ax: Axes, unit: str = "", title: str = "") -> None:
    """The end of the record, and the middle 50% and 90% of what may follow. Bands are joined between the leads."""
    leads = result.forecasts["lead"].to_numpy()
    history = result.history.to_numpy()[-max(3 * leads[-1], 30) :]
    ax.plot(np.arange(1 - len(history), 1), history, color="k", linewidth=0.9, label="observed")
    steps, quantiles = np.append(0, leads), result.quantiles.to_numpy()
    for inset, share, opacity in ((0, 90, 0.18), (4, 50, 0.35)):
        lower, upper = (np.append(history[-1], quantiles[:, column]) for column in (inset, -1 - inset))
        ax.fill_between(steps, lower, upper, color=BLUE, alpha=opacity, linewidth=0, label=f"{share}% interval")
    ax.plot(leads, result.forecasts["median"], "o", color=BLUE, label="median")
    ax.plot(leads, result.forecasts["forecast"], "x", color=RED, label="mean")
    ax.set(title=plain(title), xlabel="steps after the record's end", ylabel=plain(unit))
    ax.margins(y=0.2)
    ax.legend(ncols=5, loc="upper left")


def skill_by_lead(result: Backtest, ax: Axes, title: str = "", against: str = "persistence") -> None:
    """Each model's skill against "persistence" or "climatology", with its 90% interval."""
    score = "skill" if against == "persistence" else "climate_skill"
    for number, (model, rows) in enumerate(
        result.scores[result.scores["model"] != against].groupby("model", sort=False)
    ):
        look = {"color": COLOURS[list(result.model_settings).index(model) % len(COLOURS)]}
        leads = rows["lead"] * 1.03 ** (number - 1)  # side by side, so that the intervals do not hide each other
        ax.plot(
            leads,
            rows[score],
            marker=MARKERS[list(result.model_settings).index(model) % len(MARKERS)],
            label=plain(model),
            **look,
        )
        ax.vlines(leads, rows[f"{score}_lower"], rows[f"{score}_upper"], linewidth=0.8, **look)
    ax.axhline(0, color=GREY, linewidth=0.8)
    ax.set(
        title=plain(title),
        xscale="log",
        xlabel="lead (steps)",
        ylabel=f"skill against {against}",
        ylim=(max(ax.get_ylim()[0], -0.5), 1.03),
    )
    ax.set_xticks(list(result.settings["leads"]), list(map(str, result.settings["leads"])))
    ax.minorticks_off()
    ax.legend(fontsize="small", ncols=2)
