"""Turn a column of text into numbers, with NaN for status words and missing-value codes."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from chaoslib.errors import InputError
from chaoslib.series.gate import Floats

CODES = (
    -99,
    -99.9,
    -99.99,
    -999,
    -999.9,
    -999.99,
    -9999,
    -9999.9,
    -9999.99,
    -99999,
    -999999,
    -32768,
    9999,
    99999,
    999999,
)
CODES_IF_REPEATED = (9.99, 99.9, 99.99, 999, 999.9, 999.99, 9999.9)
_GROUPED = r"[-+]?[1-9]\d{0,2}(?:MARK\d{3})+"


def parse_numbers(cells: pd.Series, decimal: str | None, separator: str) -> tuple[pd.Series, str]:
    """The values by line number, and the unit if every cell ends in the same one. Words and #ERRORs are gaps."""
    try:
        if decimal != "," and separator != ";" and not any("_" in cell for cell in cells):
            return cells.where(cells != "", "nan").astype(float), ""
    except ValueError:
        pass
    text = cells[cells.str.contains(r"\d|^[-+]?inf", case=False) & ~cells.str.startswith("#")].str.replace("−", "-")
    parts = text.str.extract(r"^(.*?\d\.?) ?([a-df-zA-DF-Zµ°%]\S*)?$")
    unit = ""
    if len(text) and parts[1].notna().all() and parts[1].nunique() == 1:
        text, unit = parts[0], parts[1].iloc[0]
    text = text.str.replace(r"(?<=\d)['’ \xa0\u202f](?=\d{3}(?!\d))", "", regex=True)

    mark = decimal or _decimal_mark(text, separator)
    grouping = "." if mark == "," else ","
    grouped = text.str.fullmatch(_GROUPED.replace("MARK", re.escape(grouping)) + rf"(?:{re.escape(mark)}\d*)?")
    plain = text.where(~grouped, text.str.replace(grouping, "")).str.replace(grouping, "?").str.replace(mark, ".")
    readable = plain.str.fullmatch(r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf(?:inity)?)", case=False)
    if not readable.all():
        line = readable.idxmin()
        raise InputError(f"Line {line} holds {cells[line]!r}, which is not a number. Mend it, or list it in missing.")
    return plain.astype(float).reindex(cells.index), unit


def _decimal_mark(text: pd.Series, separator: str) -> str:
    shown = {}
    for mark, other in (",.", ".,"):
        marked = text[text.str.contains(mark, regex=False)]
        may_group = marked.str.fullmatch(_GROUPED.replace("MARK", re.escape(mark)) + rf"(?:{re.escape(other)}\d*)?")
        shown[mark] = marked
        if not may_group.all():
            return mark
    for mark, other in (",.", ".,"):
        if shown[mark].str.count(re.escape(mark)).max() > 1:
            return other
    # Every mark is followed by exactly three digits. Only beside smaller whole numbers can a dot be for thousands.
    dots_in_doubt = separator == ";" and 0 < len(shown["."]) < len(text)
    doubtful = shown[","] if len(shown[","]) else shown["."] if dots_in_doubt else text[:0]
    if len(doubtful):
        raise InputError(
            f"Line {doubtful.index[0]} holds {doubtful.iloc[0]!r}, whose mark may be for decimals or for thousands. "
            "Pass decimal=',' or decimal='.'."
        )
    return "."


def coded_as_missing(values: Floats, given: Collection[float] | None) -> np.ndarray:
    """Where `values` holds a code: one of those given or, by default, a usual one that lies well outside the rest."""
    if given is not None:
        return np.isin(values, list(given))
    suspect = np.isin(values, [*CODES, *(code for code in CODES_IF_REPEATED if np.count_nonzero(values == code) > 2)])
    rest = values[~suspect & np.isfinite(values)]
    if not len(rest):
        return suspect
    low, high = rest.min(), rest.max()
    # A river that flows backwards can measure -99, but then it has measured something like it too.
    return suspect & ((values < min(2 * low, 0) - 1) | (values > high + max(high - low, abs(high))))
