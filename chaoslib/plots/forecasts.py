"""Forecasts against what happened."""

import pandas as pd
from matplotlib.axes import Axes

from chaoslib.evaluation.backtesting import Backtest
from chaoslib.plots.style import BLUE, GREY, plain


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
    ax.legend(ncols=3, loc="upper left")


def _rows(result: Backtest, model: str, lead: int) -> pd.DataFrame:
    return result.forecasts[(result.forecasts["model"] == model) & (result.forecasts["lead"] == lead)]
