"""Read a user's file."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import charset_normalizer
import numpy as np
import pandas as pd

from chaoslib import settings
from chaoslib.errors import InputError
from chaoslib.reading import binary, columns
from chaoslib.reading.numbers import coded_as_missing, parse_numbers
from chaoslib.reading.tables import Table, find_table, split_text
from chaoslib.reading.times import find_times
from chaoslib.series.gate import as_series
from chaoslib.series.time_axis import sorted_without_repeats
from chaoslib.store.files import existing_file

MAX_BYTES = 200_000_000
ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp949"]
EMPATICA_RATES = (1, 4, 32, 64)
WORKBOOKS = (".xlsx", ".xlsm")
RECORDINGS = {".npy": binary.read_npy, ".edf": binary.read_edf, ".bdf": binary.read_edf, ".hea": binary.read_wfdb}


def read_series(
    path: str | os.PathLike[str],
    column: str | int | None = None,
    *,
    dayfirst: bool | None = None,
    decimal: str | None = None,
    missing: Iterable[float | str] | float | str | None = None,
    blank_rows: str | None = None,
    sheet: str | None = None,
    use_times: bool = True,
) -> pd.Series:
    """One column of a file as floats; if dated, sorted on an evenly spaced index with NaN in the gaps.

    It reads delimited text (with USGS, CAMELS, GRDC and Empatica E4 files), xlsx, npy, EDF and WFDB. Nothing ambiguous
    is guessed: the error names the line and the option that settles it. `column` is a name or a position from 0.
    `missing` replaces the usual codes, such as -999. `blank_rows` is "skip" or "gap", for a file without times.
    With `use_times=False` each row is one step. `attrs` holds the `unit`, the number of `gaps`, the `flags` (each
    with the spans of the index that carry it) and, where the file gives it, `samples_per_second`.
    """
    file = existing_file(path)
    options = {
        "dayfirst": None if dayfirst is None else settings.flag("dayfirst", dayfirst),
        "decimal": decimal and settings.choice("decimal", decimal, (".", ",")),
        "blank_rows": blank_rows and settings.choice("blank_rows", blank_rows, ("skip", "gap")),
        "use_times": settings.flag("use_times", use_times),
    }
    listed = None if missing is None else settings.one_or_more("missing", missing, empty=True)
    try:
        raw, flags = _read(file, column, sheet, [str(item) for item in listed or []], options)
        codes = None if listed is None else pd.to_numeric(pd.Series(listed, dtype=object), errors="coerce").dropna()
        series = as_series(raw.mask(coded_as_missing(raw.to_numpy(), codes)), min_length=1, allow_constant=True)
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from None
    series.attrs = {"unit": "", **raw.attrs, "gaps": int(series.isna().sum()), "flags": _spans(flags)}
    if isinstance(series.index, pd.DatetimeIndex) and len(series) > 1:
        series.index = series.index.as_unit("us").rename("time")
    return series


def _read(
    file: Path, column: str | int | None, sheet: str | None, words: list[str], options: dict[str, Any]
) -> tuple[pd.Series, pd.Series]:
    if file.stat().st_size > MAX_BYTES:
        raise InputError(
            f"It has {file.stat().st_size / 1e6:,.0f} MB, and the limit is {MAX_BYTES / 1e6:,.0f} MB. Export a part."
        )
    file = binary.with_its_header(file)
    if file.suffix.lower() not in WORKBOOKS:
        settings.unused("for a file that is not an xlsx workbook", sheet=sheet is not None)
    if reader := RECORDINGS.get(file.suffix.lower()):
        given = {name: options[name] not in (None, "") for name in ("dayfirst", "decimal", "blank_rows")}
        settings.unused(f"for a {file.suffix} file, which holds no text", **given)
        return reader(file, column), pd.Series(dtype=object)
    if file.suffix.lower() in WORKBOOKS:
        return _from_table(find_table(binary.sheet_rows(file, sheet), "\t", words), column, **options)
    text = str(charset_normalizer.from_bytes(file.read_bytes(), cp_isolation=ENCODINGS, threshold=1).best() or "\0")
    if "\0" in text or text.lstrip()[:1] in ("{", "<"):
        raise InputError("It is empty, or not a table of text. Export the data as CSV, xlsx or npy.")
    return _from_table(find_table(*split_text(text, options["decimal"]), words), column, **options)


def _from_table(
    table: Table,
    column: str | int | None,
    dayfirst: bool | None,
    decimal: str | None,
    blank_rows: str | None,
    use_times: bool,
) -> tuple[pd.Series, pd.Series]:
    chosen_rows = columns.usgs_service_rows(table, column)
    column = column if chosen_rows is None else "value"
    wanted = None if column is None else columns.named_column(table.names, column)
    times = find_times(table, dayfirst if use_times else dayfirst is not False, decimal, wanted)
    index = times.labels
    wanted = columns.only_column(table, times.columns) if wanted is None else wanted
    if table.kinds[wanted] in ("date", "clock"):
        raise InputError(f"The column {table.names[wanted] or wanted!r} holds times. Pass one that holds values.")

    cells = table.cells[wanted]
    values, suffix = parse_numbers(cells, decimal, table.separator)
    flags = columns.flags_of(table, wanted)
    flags = flags.mask(values.isna() & ~cells.isin(["", "nan"]), flags + " " + cells)  # a status word is a flag too
    rows = table.cells.index if chosen_rows is None else table.cells.index[chosen_rows]
    attrs: dict[str, Any] = {"unit": suffix or columns.unit_of(table, wanted, rows)}
    if np.isinf(values).any():
        raise InputError(f"Line {np.isinf(values).idxmax()} holds an infinite value. Mend it, or list it in missing.")

    if index is not None and use_times:
        kept = table.cells.index.isin(rows)
        values, flags = values[kept].set_axis(index[kept]), flags[kept].set_axis(index[kept])
        values = sorted_without_repeats(values)
    elif not any(table.names) and len(values) > 2 and 1e9 < values.iloc[0] < 4e9 and values.iloc[1] in EMPATICA_RATES:
        start, rate = pd.Timestamp(values.iloc[0], unit="s", tz="UTC"), values.iloc[1]
        values = values.iloc[2:].set_axis(
            pd.date_range(start, periods=len(values) - 2, freq=pd.Timedelta(seconds=1 / rate))
        )
        attrs["samples_per_second"], flags = float(rate), flags[:0]
    else:
        values = values[rows] if index is not None else _with_blank_rows(values[rows], table.blank_lines, blank_rows)
        flags = flags.reindex(values.index, fill_value="").reset_index(drop=True)
        values = values.reset_index(drop=True)
    values.name, values.attrs = table.names[wanted] or None, attrs
    return values, flags


def _with_blank_rows(values: pd.Series, blank_lines: list[int], blank_rows: str | None) -> pd.Series:
    double_spaced = len(values) > 3 and len(set(np.diff(values.index))) == 1
    if blank_lines and blank_rows is None and not double_spaced:
        raise InputError(
            f"Line {blank_lines[0]} is empty, and without times it may be a missing value or mere spacing. "
            "Pass blank_rows='gap' or blank_rows='skip'."
        )
    return values.reindex(values.index.union(blank_lines)) if blank_rows == "gap" else values


def _spans(flags: pd.Series) -> dict[str, list[tuple[str, str]]]:
    """Plain text, because pandas copies and compares `attrs` in every operation."""
    if not (flags != "").any():
        return {}
    flags = flags.str.strip().sort_index(kind="stable")
    labels, spans = flags.to_numpy(), {}  # type: ignore[var-annotated]
    starts = np.flatnonzero(np.append(True, labels[1:] != labels[:-1]))
    for first, last in zip(starts, np.append(starts[1:], len(labels)) - 1, strict=True):
        if labels[first]:
            spans.setdefault(labels[first], []).append((str(flags.index[first]), str(flags.index[last])))
    return spans
