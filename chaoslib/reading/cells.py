"""What a cell of text can be: a number, a date, a time of day, or a word for "missing"."""

import re
from functools import lru_cache

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
CLOCK = r"(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([ap]m)?"
ZONE = r"z|utc|gmt|[+-]\d\d(?::?\d\d)?"
_YEAR = r"(?:\d\d){1,2}"
_NTH = r"\d\d?(?:st|nd|rd|th|\.)?"
DAY = "|".join(
    [
        r"\d{4}[-/.] ?\d\d?[-/.] ?\d\d?\.?",
        rf"\d\d?[-/.]\d\d?[-/.]{_YEAR}",
        r"\d{4}[-/]\d\d?|\d\d?/\d{4}|\d{8}(?=[t ]\d)",
        rf"{_WEEKDAY}(?:{_NTH}[- /]?{_MONTH},?[- /]?{_YEAR}|{_MONTH} {_NTH},? \d{{4}})",
        rf"{_MONTH}[- ]{_YEAR}",
    ]
)
MOMENT = re.compile(rf"^({DAY})(?:(?:t|,? +){CLOCK} ?({ZONE})?)?$")
MISSING = {
    *(
        "",
        "-",
        "--",
        "---",
        "?",
        "*",
        "***",
        ".",
        "na",
        "n/a",
        "#n/a",
        "nan",
        "null",
        "none",
        "nil",
        "missing",
        "m",
        "nd",
    ),
    *("ice", "eqp", "ssn", "dis", "bkw", "rat", "mnt", "fld", "dry", "zfl", "--:--", "–", "—"),
}
_NUMBER = re.compile(
    r"[-+−]?(?:\d[\d.,'’ \xa0\u202f]*|[.,]\d+)(?:e[-+]?\d+)?(?: ?[a-zµ°%][^\s,;]*)?|[-+]?inf(?:inity)?"
)


@lru_cache(maxsize=4096)
def kind(cell: str) -> str:
    """One of "missing", "date", "clock", "number" and "text"."""
    cell = cell.lower()
    if cell in MISSING:
        return "missing"
    if len(cell) > 60:
        return "text"
    if MOMENT.match(cell):
        return "date"
    if re.fullmatch(CLOCK, cell):
        return "clock"
    return "number" if _NUMBER.fullmatch(cell) else "text"


def is_plain_number(cell: str) -> bool:
    return bool(
        re.fullmatch(r"[-+−]?(?:\d+[.,]?\d*|[.,]\d+|\d{1,3}(?:[.,' ]\d{3})+(?:[.,]\d+)?)(?:[eE][-+]?\d+)?", cell)
    )
