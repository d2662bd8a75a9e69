"""Find the columns that say when, and turn them into an index."""

import datetime
import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from chaoslib.errors import InputError
from chaoslib.reading.cells import CLOCK, MOMENT
from chaoslib.reading.numbers import parse_numbers
from chaoslib.reading.tables import Table
from chaoslib.series.time_axis import grid_slots

_TIME_WORDS = r"t|time\w*|date\w*|datum|day|days|year|yr|sec\w*|ms|index|idx|sample\w*|step|n|row|id"
TIME_NAME = re.compile(rf"(?:{_TIME_WORDS})(?:[ _\[(].*)?|\w+[ _](?:time|index|id)|", re.IGNORECASE)
PART_NAMES = {
    "year": "year|yr|yyyy|jahr|année|annee",
    "month": "month|mnth|mon|mo|mm|monat|mois",
    "day": "day|dy|dd|tag|jour",
    "hour": "hour|hr|hh|stunde",
    "minute": "minute|min",
}
USGS_ZONES = {"UTC": 0, "AST": -4, "EST": -5, "CST": -6, "MST": -7, "PST": -8, "AKST": -9, "HST": -10}
USGS_ZONES |= {zone.replace("ST", "DT"): hours + 1 for zone, hours in USGS_ZONES.items() if zone != "UTC"}


class Times(NamedTuple):
    labels: pd.Index | None
    columns: set[int]


def find_times(table: Table, dayfirst: bool | None, decimal: str | None, wanted: int | None) -> Times:
    """The time of each row, and the columns that it was read from. The `wanted` column is data, whatever it holds."""
    dated = [column for column, found in enumerate(table.kinds) if found == "date"]
    clocks = [column for column, found in enumerate(table.kinds) if found == "clock"]
    numeric = [column for column, found in enumerate(table.kinds) if found == "number" and column != wanted]
    if dated:
        # A second date column is the end of each interval or a time of last change.
        column = next((c for c in dated if table.names[c].lower() in ("time", "date", "datetime")), dated[0])
        cells = table.cells[column]
    elif sum(found == "number" for found in table.kinds) < 2:
        cells = None
    elif parts := _part_columns(table, numeric):
        return Times(_from_parts(table, parts), {*parts.values(), *_counters(table, numeric)})
    else:
        column = next((c for c in numeric if _is_compact_date(table.cells[c])), -1)
        cells = None if column < 0 else table.cells[column]

    if cells is None:
        if clocks:
            seconds = _seconds(table.cells[clocks[0]].str.lower().str.extract(f"^{CLOCK}$"))
            return Times(_unrounded((seconds + 86400 * (seconds.diff() < -43200).cumsum()).to_numpy()), {clocks[0]})
        return _numeric_times(table, numeric, decimal)
    if clocks:
        cells = cells + (" " + table.cells[clocks[0]]).where(table.cells[clocks[0]].str.contains(r"\d"), "")
    moments = _moments(cells, dayfirst)
    if "tz_cd" in table.names and (hours := table.cells[table.names.index("tz_cd")].map(USGS_ZONES)).notna().all():
        moments = (moments - pd.to_timedelta(hours.to_numpy(dtype=float), unit="h")).tz_localize("UTC")
    parts = _part_columns(table, numeric, by_name_only=True)
    return Times(_evened(moments), {column, *clocks[:1], *parts.values(), *_counters(table, numeric)})


def _moments(cells: pd.Series, dayfirst: bool | None) -> pd.DatetimeIndex:
    text = cells.str.lower().str.replace(r"^(\d{4})(\d\d)(\d\d)(?=$|[t ])", r"\1-\2-\3", regex=True)
    text = text.str.replace(r"^(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)?$", r"\1-\2-\3 \4:\g<5>", regex=True).str.replace(
        r":$", ":00", regex=True
    )
    parts = text.str.replace(r"^(\d{4})(\d\d)$", r"\1-\2", regex=True).str.extract(MOMENT)
    moments = _days(parts[0], dayfirst) + pd.to_timedelta(_seconds(parts[[1, 2, 3, 4]]).fillna(0).round(6), unit="s")
    if moments.isna().any():
        line = moments.isna().idxmax()
        raise InputError(f"Line {line} has {cells[line]!r} where the others have a date. Mend or remove that line.")
    if parts[5].nunique() > 1:  # clocks that change in summer
        offsets = parts[5].str.extract(r"([+-])(\d\d):?(\d\d)?")
        minutes = (60 * offsets[1].astype(float) + offsets[2].astype(float).fillna(0)) * offsets[0].map(
            {"+": 1, "-": -1}
        )
        if (moments != moments.dt.normalize()).any():
            return pd.DatetimeIndex(moments - pd.to_timedelta(minutes.fillna(0), unit="min"), tz="UTC")
    return pd.DatetimeIndex(moments)


def _evened(moments: pd.DatetimeIndex) -> pd.DatetimeIndex:
    """Move monthly values dated near mid-month, and fast samples with rounded times, onto their even steps."""
    distinct = moments.unique().sort_values()
    intervals = pd.Series(distinct[1:] - distinct[:-1])
    if len(intervals) < 2 or (intervals % intervals.min() == pd.Timedelta(0)).all():
        return moments
    if intervals.min() >= pd.Timedelta(days=26) and distinct.day.nunique() > 1 and not distinct.is_month_end.all():
        months = moments.normalize() - pd.to_timedelta(moments.day - 1, unit="D")
        return months if months.nunique() == len(distinct) else moments
    if (
        intervals.median() < pd.Timedelta(hours=12)
        and (grid := _unrounded((moments - distinct[0]).total_seconds().to_numpy())) is not None
    ):
        step = np.diff(np.unique(grid)).min()
        return distinct[0] + pd.to_timedelta(
            np.rint(grid / step).astype(np.int64) * max(round(step * 1e6), 1), unit="us"
        )
    return moments


def _days(text: pd.Series, dayfirst: bool | None) -> pd.Series:
    """NaT for what is not a date."""
    year_first = text.str.extract(r"^(\d{4})[-/.] ?(\d\d?)(?:[-/.] ?(\d\d?)\.?)?$").astype(float)
    year_last = (
        text.str.extract(r"^(?:(\d\d?)[-/.])?(\d\d?)[-/.](\d\d|\d{4})$").astype(float).where(year_first[0].isna())
    )
    named = text.str.extract(
        r"(?:(\d\d?)\D{0,3})?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\D*(?:(\d\d?)\D+)?(\d+)$"
    )
    if dayfirst is None:
        dayfirst = _day_comes_first(text, year_last.dropna())
    swapped = year_last[0].notna() & (not dayfirst)
    months = {datetime.date(2000, month, 1).ctime()[4:7].lower(): month for month in range(1, 13)}
    year = year_first[0].fillna(year_last[2]).fillna(named[3].astype(float))
    # Two-digit years are taken to lie in the past.
    year = year.where(~(year < 100), year + np.where(year + 2000 > datetime.date.today().year, 1900, 2000))
    month = year_first[1].fillna(year_last[1].where(~swapped, year_last[0])).fillna(named[1].map(months))
    day = (
        year_first[2].fillna(year_last[0].where(~swapped, year_last[1])).fillna(named[0].fillna(named[2]).astype(float))
    )
    return pd.to_datetime(pd.DataFrame({"year": year, "month": month, "day": day.fillna(1)}), errors="coerce")


def _day_comes_first(text: pd.Series, numbers: pd.DataFrame) -> bool:
    day_first, month_first = numbers.index[numbers[0] > 12], numbers.index[numbers[1] > 12]
    if len(day_first) and len(month_first):
        raise InputError(
            f"Line {day_first[0]} has the day first ({text[day_first[0]]}) and line {month_first[0]} the month "
            f"({text[month_first[0]]}). Write all dates one way."
        )
    differing = numbers.index[numbers[0] != numbers[1]]
    if not len(day_first) and not len(month_first) and len(differing) and "." not in text[differing[0]]:
        raise InputError(
            f"Line {differing[0]} has {text[differing[0]]}, and no date shows whether the day or the month comes "
            "first. "
            "Pass dayfirst=True or dayfirst=False."
        )
    return not len(month_first)


def _seconds(clock: pd.DataFrame) -> pd.Series:
    hours, minutes, seconds, half = (clock[column] for column in clock)
    hours, minutes = hours.astype(float), minutes.astype(float)
    hours = hours.where(half.isna(), hours % 12 + 12 * (half == "pm"))
    return 3600 * hours + 60 * minutes + seconds.fillna("0").astype(str).str.replace(",", ".").astype(float)


def _is_compact_date(cells: pd.Series) -> bool:
    pattern = r"(?:1[6-9]|20)\d\d(?:0[1-9]|1[0-2])(?:(?:0[1-9]|[12]\d|3[01])(?:[0-2]\d(?:[0-5]\d)?)?)?"
    sample = cells.iloc[:: max(len(cells) // 500, 1)]
    return bool(sample.str.fullmatch(pattern).mean() > 0.95 and sample.nunique() > 1)


def _part_columns(table: Table, numeric: list[int], by_name_only: bool = False) -> dict[str, int]:
    """Year, month, day, hour and minute in columns of their own, known by their names or else by their ranges."""
    parts = {}
    for part, pattern in PART_NAMES.items():
        found = [column for column in numeric if re.fullmatch(pattern, table.names[column], re.I)]
        if not found:
            break
        parts[part] = found[0]
    if parts or by_name_only or any(table.names):
        return (
            parts if len(parts) != 1 or by_name_only or table.cells[parts["year"]].str.fullmatch(r"\d{4}").all() else {}
        )

    def within(column: int, low: int, high: int) -> bool:
        if column not in numeric[: len(numeric) - (len(numeric) == table.kinds.count("number"))]:
            return False
        values = pd.to_numeric(table.cells[column], errors="coerce")
        return bool(values.between(low, high).all() and (values % 1 == 0).all())

    for first in numeric:
        if within(first, 1600, 2200) and within(first + 1, 1, 12):
            parts = {"year": first, "month": first + 1}
            for part, limits in {"day": (1, 31), "hour": (0, 24), "minute": (0, 59)}.items():
                if not table.cells[list(parts.values())].duplicated().any() or not within(first + len(parts), *limits):
                    break
                parts[part] = first + len(parts)
            return parts
    return {}


def _from_parts(table: Table, parts: dict[str, int]) -> pd.DatetimeIndex:
    numbers = {part: pd.to_numeric(table.cells[column], errors="coerce") for part, column in parts.items()}
    moments = pd.to_datetime(pd.DataFrame({"month": 1, "day": 1} | numbers), errors="coerce")
    if moments.isna().any():
        raise InputError(f"Line {moments.isna().idxmax()} has no valid date. Mend or remove that line.")
    return pd.DatetimeIndex(moments)


def _counters(table: Table, numeric: list[int]) -> list[int]:
    """Columns that number the rows, or count their time once more."""
    unnamed = [
        column for column in numeric[:1] if TIME_NAME.fullmatch(table.names[column]) and table.kinds.count("number") > 1
    ]
    steps = {column: pd.to_numeric(table.cells[column], errors="coerce").diff().iloc[1:] for column in unnamed}
    return [column for column, step in steps.items() if len(step) > 1 and step.nunique() == 1 and step.iloc[0] > 0]


def _numeric_times(table: Table, numeric: list[int], decimal: str | None) -> Times:
    """A column that is named like a time, or has no name, and steps evenly."""
    if table.kinds.count("number") < 2:
        return Times(None, set())
    found: list[tuple[int, pd.Index]] = []
    for column in numeric[:3]:
        name = table.names[column].lower()
        if column != numeric[0] and not (name and TIME_NAME.fullmatch(name)):
            continue
        ticks = parse_numbers(table.cells[column], decimal, table.separator)[0].to_numpy()
        if np.isnan(ticks).any() or len(ticks) < 3:
            continue
        if re.search("dat[eu]", name) and 10_000 < ticks.min() <= ticks.max() < 80_000:  # a spreadsheet's serial days
            found.append((column, pd.to_datetime(ticks, unit="D", origin="1899-12-30").round("s")))
        elif name and TIME_NAME.fullmatch(name) and 1e8 < ticks.min() <= ticks.max() < 4e9 and (ticks % 1 == 0).all():
            found.append((column, pd.to_datetime(ticks, unit="s")))
        elif _may_be_time(name, ticks) and (grid := _unrounded(ticks)) is not None:
            found.append((column, grid))
    return Times(found[-1][1] if found else None, {column for column, _ in found})


def _may_be_time(name: str, ticks: np.ndarray) -> bool:
    """A time's name is enough. Without a name the column must rise, and with another it must also step exactly."""
    if name and TIME_NAME.fullmatch(name):
        return True
    return bool((np.diff(ticks) > 0).all() and (not name or np.ptp(np.diff(ticks)) < 1e-9))


def _unrounded(ticks: np.ndarray) -> pd.Index | None:
    """Times printed with few digits, moved onto the even steps that they stand for; None if they are really uneven."""
    distinct, places = np.unique(ticks, return_inverse=True)
    if len(distinct) < max(0.7 * len(ticks), 2) or not np.isfinite(distinct).all():
        return None
    if (slots := grid_slots(distinct, tolerance=0.3)) is None:
        return None
    step = np.ptp(distinct) / slots[-1]
    grid = distinct[0] + slots[places] * step
    if np.abs(grid - ticks).max() > 0.5 * step:
        return None
    return pd.Index(grid.astype(np.int64) if (grid % 1 == 0).all() and np.abs(grid).max() < 1e18 else grid)
