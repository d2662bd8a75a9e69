"""Choose the column that holds the series, and find its unit and its quality flags."""

import re
from collections.abc import Sequence

import pandas as pd

from chaoslib.errors import InputError
from chaoslib.reading.tables import Table

USGS_DISCHARGE = re.compile(r"(?:\d+_)?00060(?:_00003|_mean)?", re.I)
FLAG_NAME = re.compile(r".*(?:flag|qual|status|_cd$|\bqc\b|symbol|prüf).*", re.I)
IDENTIFIER = re.compile(
    r"(?:site|station|gauge|gage)(?:[ _]?(?:no|id|number|code))?|.*[ _](?:id|code)|lat\w*|lon\w*", re.I
)


def named_column(names: Sequence[str], column: str | int) -> int:
    """By exact name, by name in any case, by position from 0, or by a part of the name that only one column has."""
    wanted = str(column).strip().casefold()
    tests = [
        lambda place, name: isinstance(column, str) and name == column,
        lambda place, name: isinstance(column, str) and name.casefold() == wanted,
        lambda place, name: str(place) == wanted,
        lambda place, name: (
            isinstance(column, str) and bool(re.search(rf"(?<![^\W_]){re.escape(wanted)}(?![^\W_])", name.casefold()))
        ),
    ]
    for test in tests:
        found = [place for place, name in enumerate(names) if test(place, name)]
        found = [place for place in found if not names[place].endswith("_cd")] or found
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(f"Several columns match {column!r}: {listing(names, found)}. Pass one as column.")
    raise InputError(f"It has no column {column!r}. Its columns are {listing(names, range(len(names)))}.")


def only_column(table: Table, taken: set[int]) -> int:
    numeric = [column for column, kind in enumerate(table.kinds) if kind == "number" and column not in taken]
    if not numeric:
        raise InputError("No column beside the times holds numbers.")
    for narrowed in (
        [column for column in numeric if USGS_DISCHARGE.fullmatch(table.names[column])],
        [c for c in numeric if not FLAG_NAME.fullmatch(table.names[c]) and not IDENTIFIER.fullmatch(table.names[c])],
    ):
        if narrowed:
            numeric = narrowed
            break
    # A station's number stands on every row. A named column of zeros is a dry river, and stays a candidate.
    varying = [c for c in numeric if table.cells[c].nunique() > 1 or re.fullmatch(r"[-0.,]*", table.cells[c].iloc[0])]
    numeric = varying or numeric
    if len(numeric) > 1:
        raise InputError(
            f"It has {len(numeric)} columns of numbers: {listing(table.names, numeric)}. Pass one as column."
        )
    return numeric[0]


def listing(names: Sequence[str], places: Sequence[int]) -> str:
    shown = [
        repr(names[place][:60]) if names[place] and names.count(names[place]) == 1 else str(place)
        for place in places[:40]
    ]
    return ", ".join(shown) + (", ..." if len(places) > 40 else "")


def usgs_service_rows(table: Table, column: str | int | None) -> pd.Series | None:
    """In the Water Data service's long format, the rows of one series: mean discharge, or the codes in `column`."""
    names = [name.lower() for name in table.names]
    if not {"parameter_code", "value"} <= set(names):
        return None
    # A spreadsheet will have dropped the codes' leading zeros.
    codes = [
        table.cells[names.index(name)].str.zfill(5) for name in ("parameter_code", "statistic_id") if name in names
    ]
    keys = codes[0] + "_" + codes[-1] if len(codes) > 1 else codes[0]
    if "monitoring_location_id" in names:
        keys = table.cells[names.index("monitoring_location_id")] + " " + keys
    options = sorted(keys.unique())
    if column is not None and str(column).lower() != "value":
        return keys == options[named_column(options, str(column))]
    flows = [option for option in options if re.search(r"00060(_00003|_00011|_00000)?$", option)] or options
    if len(flows) > 1:
        raise InputError(f"It holds {len(flows)} series: {listing(flows, range(len(flows)))}. Pass one as column.")
    return keys == flows[0]


def unit_of(table: Table, column: int, rows: pd.Index) -> str:
    names = [name.lower() for name in table.names]
    for name in ("unit_of_measure", "unit", "units"):
        if name in names:
            units = table.cells.loc[rows, names.index(name)].loc[lambda unit: unit != ""].unique()
            if len(units) > 1:
                raise InputError(f"Its rows are in different units: {', '.join(units[:5])}. Convert them to one.")
            return "".join(units)
    if re.search(r"(?:^|_)00060(?:_|$)|cfs$", names[column]) or _is_camels(table):
        return "ft³/s"
    stated = re.search(r"(?:unit of measure|units?|einheit):[ \t]*(\S+)|\[(m³/s|m3/s)\]", table.preamble, re.I)
    return table.units[column] or (stated[1] or stated[2] if stated else "")


def flags_of(table: Table, column: int) -> pd.Series:
    """Each row's quality flags, as text."""
    names = table.names
    if f"{names[column]}_cd" in names:
        chosen = [names.index(f"{names[column]}_cd")]
    elif _is_camels(table):
        chosen = [5]
    else:
        chosen = [
            c for c, name in enumerate(names) if c != column and FLAG_NAME.fullmatch(name) and not name.endswith("_cd")
        ]
    flags = pd.Series("", table.cells.index, dtype=object)
    for flag_column in chosen:
        flags = flags + " " + table.cells[flag_column]
    return flags.str.strip() if chosen else flags


def _is_camels(table: Table) -> bool:
    return (
        not any(table.names)
        and table.kinds[:5] == ["number"] * 5
        and len(table.kinds) == 6
        and table.cells[5].isin(["A", "A:e", "M", "P", "P:e", "A:<"]).all()
    )
