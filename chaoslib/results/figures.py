"""Numbers as text, with as many digits as their intervals call for."""

import math
from typing import Any

import numpy as np
import pandas as pd

LEVEL = "90% interval"
BOUNDED_COLUMNS = ("value", "forecast", "mean", "median", "lower", "upper")


def figure(value: float, width: float = math.nan) -> str:
    """Three significant digits, or as many as show half of an interval's `width` to two."""
    if not math.isfinite(value) or value == 0:
        return "–" if math.isnan(value) else f"{value + 0:g}"
    if width == 0:
        return f"{value:.12g}"
    magnitude, digits = math.floor(math.log10(abs(value))), 3
    if 0 < width < math.inf:
        digits = min(max(magnitude - math.floor(math.log10(width / 2)) + 2, digits), 16)
    return f"{value:.{max(digits - 1 - magnitude, 0)}f}" if -5 < magnitude < 12 else f"{value:.{digits - 1}e}"


def with_unit(text: str, unit: str) -> str:
    return f"{text} {unit}" if unit else text


def in_unit(what: str, unit: str) -> str:
    return f"{what} ({unit})" if unit else what


def with_interval(value: float, interval: tuple[float, float], unit: str = "") -> str:
    shown, lower, upper = (figure(number, interval[1] - interval[0]) for number in (value, *interval))
    return f"{with_unit(shown, unit)} ({LEVEL} {lower} to {upper})"


def percent(chance: float) -> str:
    """An estimated chance is never shown as a certainty."""
    return "over 99%" if chance > 0.99 else "under 1%" if chance < 0.01 else f"{chance:.0%}"


def moment(label: Any) -> str:
    return f"{label:.12g}" if isinstance(label, float) else str(label).removesuffix(" 00:00:00")


def place_in(index: pd.Index, label: Any) -> str:
    return f"sample {label}" if isinstance(index, pd.RangeIndex) else moment(label)


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """Where a row has a `lower` and an `upper` bound, they set the digits of what they bound."""
    bounded = all(name in table and table[name].dtype.kind == "f" for name in ("lower", "upper"))
    widths, unknown = (table["upper"] - table["lower"]).to_numpy() if bounded else None, np.full(len(table), np.nan)
    cells = {}
    for place, (name, column) in enumerate(table.items()):
        if column.dtype.kind == "f" and name not in ("time", "start", "end", "from", "to"):
            cells[place] = list(
                map(figure, column, widths if widths is not None and name in BOUNDED_COLUMNS else unknown)
            )
        else:
            cells[place] = list(map(moment, column))
    return pd.DataFrame(cells, table.index).set_axis(table.columns, axis="columns")
