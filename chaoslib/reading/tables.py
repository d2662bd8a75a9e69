"""Find the table in a file: its separator, its header, and where its rows begin and end."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from chaoslib.errors import InputError
from chaoslib.reading.cells import is_plain_number, kind

SEPARATORS = ("\t", ";", "|", ",", " ")
SAMPLED_ROWS = 120
MAX_COLUMNS = 5000
MAX_PREAMBLE = 5000
UNIT = re.compile(
    r"[\[(].*[\])]|(?:m|ft|l)[\^]?[3³]?/s|mm(?:/d(?:ay)?)?|cfs|cms|[µum]?v|°?c|deg ?c|%|s|c?m|yyyy.*|dd.mm.*|-|", re.I
)


@dataclass(frozen=True)
class Table:
    """`cells` is text, indexed by line number. `blank_lines` are the empty rows among the data, which it leaves out."""

    cells: pd.DataFrame
    names: list[str]
    units: list[str]
    kinds: list[str]
    preamble: str
    blank_lines: list[int]
    separator: str


def split_text(text: str, decimal: str | None) -> tuple[list[list[str]], str]:
    """The rows of a delimited file, one for each line, and the separator."""
    lines = io.StringIO(text.rstrip("\x1a"), newline=None).read().split("\n")
    sample = _sample([line for line in lines if re.search(r"\d", line) and not line.startswith(("#", "%"))])
    if not sample:
        raise InputError("It holds no numbers.")
    candidates = [separator for separator in (*SEPARATORS, "") if separator != decimal]
    separator = max(candidates, key=lambda separator: _merit([_split(line, separator) for line in sample]))
    if (
        separator in (",", "")
        and decimal is None
        and all(re.fullmatch(r"\s*-?\d+(,\d+)?\s*", line) for line in sample[len(sample) // 2 :])
    ):
        separator = _comma_or_nothing(lines, sample)
    return [_split(line, separator) for line in lines], separator


def find_table(rows: list[list[str]], separator: str, missing: list[str]) -> Table:
    """Cells listed in `missing` are gaps, whatever they look like."""
    if missing:
        rows = [["nan" if cell in missing else cell for cell in row] for row in rows]
    filled = [number for number, row in enumerate(rows) if any(row) and not row[0].startswith(("#", "%"))]
    if (
        len(filled) == 1
        and len(line := rows[filled[0]]) > 2
        and all(kind(cell) in ("number", "missing") for cell in line)
    ):
        return find_table(
            [[cell or "nan"] for cell in line[: len(line) - (not line[-1])]], "", []
        )  # a series in one row
    sample = [rows[number] for number in _sample([n for n in filled if re.search(r"\d", "".join(rows[n]))])]
    if not sample:
        raise InputError("It holds no numbers.")
    late = sample[len(sample) // 2 :] if len(sample) < 12 else sample[len(sample) // 3 :]
    width = max(Counter(map(len, late)).most_common(1)[0][0], sorted(map(len, late))[len(late) * 3 // 4])
    if width > MAX_COLUMNS:
        raise InputError(f"It has {width:,} columns, and the limit is {MAX_COLUMNS:,}. Save the series as one column.")
    kinds = [_usual_kind([row[column] for row in late if column < len(row)]) for column in range(width)]
    if "number" not in kinds:
        raise InputError("No column holds numbers. Check that it is the data file, with one row for each time.")

    def is_data(number: int) -> bool:
        found = [(usual, kind(cell)) for usual, cell in zip(kinds, rows[number], strict=False)]
        if "date" in kinds:
            return ("date", "date") in found and len(rows[number]) >= min(width, kinds.index("number") + 1) - 1
        numeric = [actual for usual, actual in found if usual == "number"]
        return (
            len(found) > width / 2
            and set(numeric) <= {"number", "missing"}
            and ("number" in numeric or any(rows[number]))
        )

    start = next(
        (place for place in range(min(len(filled), MAX_PREAMBLE)) if _opens(filled, place, is_data, "date" in kinds)),
        None,
    )
    if start is None:
        raise InputError("No run of data rows was found. Check that each row holds one time and its values.")
    stop = next(
        place
        for place in range(len(filled), start, -1)
        if is_data(filled[place - 1]) or _looks_mistyped(rows[filled[place - 1]])
    )
    if width == 1 and start > 1 and kind(rows[filled[start - 2]][0]) == "number":
        raise InputError(
            f"Line {filled[start - 1] + 1}, {rows[filled[start - 1]][0]!r}, stands between numbers. If it is a header, "
            "remove the lines above it; if it marks a gap, list it in missing."
        )
    header = _header(rows[: filled[start]], width)
    body = [number for number in filled[start:stop] if rows[number] not in header]
    width = max(width, len(header[-1]) if header else 0)
    for number in body:
        if any(rows[number][width:]):
            raise InputError(
                f"Line {number + 1} has {len(rows[number])} fields and the others {width}. Mend that line."
            )
    padded = [rows[number] if len(rows[number]) == width else (rows[number] + [""] * width)[:width] for number in body]
    cells = pd.DataFrame(padded, pd.Index(body) + 1, dtype=object)
    names, units = _names(header, width)
    return Table(
        cells=cells,
        names=names,
        units=units,
        kinds=[_usual_kind(_sample(cells[column][cells[column] != ""].tolist())) for column in cells],
        preamble="\n".join(" ".join(row) for row in rows[: filled[start]]),
        blank_lines=[number + 1 for number in range(body[0], body[-1]) if not any(rows[number])],
        separator=separator,
    )


def _split(line: str, separator: str) -> list[str]:
    if separator == " " and '"' not in line:
        return line.split()
    if '"' not in line:
        return [cell.strip() for cell in line.split(separator)] if separator else [line.strip()]
    try:
        cells = next(csv.reader([line.strip(" ")], delimiter=separator or "\0", skipinitialspace=True))
    except csv.Error:
        return [line]
    # A lone "" is how a missing value is written in a one-column file.
    return ["nan"] if cells == [""] else [cell.strip() for cell in cells]


def _sample(items: list[Any]) -> list[Any]:
    return items[:: max(len(items) // SAMPLED_ROWS, 1)]


def _merit(rows: list[list[str]]) -> tuple[bool, float]:
    """The right separator gives cells that each read as one thing. Ties go to the earlier of SEPARATORS."""
    rows = rows[len(rows) // 3 :]
    cells = [cell for row in rows for cell in row[:50]]
    plain = (
        sum(map(is_plain_number, cells))
        + sum(kind(cell) == "number" for cell in cells if re.search(r"\d ?[^\d\s.,eE]", cell)) / 2
    )
    whole = sum(
        is_plain_number(cell) or kind(cell) in ("date", "clock") or not re.search(r"\d[,; \t|]|[,;\t|] ?\d", cell)
        for cell in cells
    )
    several = sum(len(row) > 1 for row in rows) > len(rows) / 2
    return plain > len(rows) / 4, round(whole / max(len(cells), 1), 1) + 0.01 * several


def _comma_or_nothing(lines: list[str], sample: list[str]) -> str:
    """Lines such as 12,5 are one number or two."""
    with_comma = ["," in line for line in sample[len(sample) // 2 :]]
    if not all(with_comma):
        return ""
    first = next(number for number, line in enumerate(lines) if re.fullmatch(r"\s*-?\d+(,\d+)?\s*", line))
    if header := [line for line in lines[:first] if line.strip()]:
        return "," if len(_split(header[-1], ",")) == 2 else ""
    raise InputError(
        f"Line {first + 1}, {lines[first].strip()!r}, is one number with a decimal comma or two numbers. "
        "Pass decimal=',' for the first, or decimal='.' for the second."
    )


def _usual_kind(cells: list[str]) -> str:
    counts = Counter(kind(cell) for cell in cells if kind(cell) != "missing")
    # Status words may outnumber the values, as on a river that is frozen for most of the record.
    if counts["number"] > max(counts["date"], counts["clock"], counts["text"] / 4):
        return "number"
    return counts.most_common(1)[0][0] if counts else "missing"


def _opens(filled: list[int], place: int, is_data: Callable[[int], bool], dated: bool) -> bool:
    """A lone number in a preamble, such as a year, is followed by more text."""
    return all(map(is_data, filled[place : place + (1 if dated else 2)]))


def _looks_mistyped(row: list[str]) -> bool:
    """A last row that begins like data is a fault to report, not a footnote to drop."""
    return bool(re.match(r"-?\d", row[0])) and 2 * sum(map(str.isdigit, row[0])) >= len(row[0])


def _header(preamble: list[list[str]], width: int) -> list[list[str]]:
    """The one or two rows of names that stand right above the data."""
    rows = [row for row in preamble if any(row) and not all(re.fullmatch(r"\d*[sdn]|[-=]{2,}|", cell) for cell in row)]
    if rows and rows[-1][0].startswith(("#", "%")):
        bare = [rows[-1][0].lstrip("#% "), *rows[-1][1:]]
        bare = bare[1:] if len(bare) > width else bare
        return [bare] if len(bare) == width else []
    if not rows or sum(map(bool, rows[-1])) < width / 2 or len(rows[-1]) < width - 1:
        return []
    last = rows[-1]
    named = [cell for cell in last if cell]
    needs_more = len(set(named)) < len(named) or all(UNIT.fullmatch(cell) for cell in last[min(1, width - 1) :])
    return rows[-2:] if needs_more and len(rows) > 1 and len(rows[-2]) == len(last) and all(rows[-2][1:]) else [last]


def _names(header: list[list[str]], width: int) -> tuple[list[str], list[str]]:
    names, units = [], []
    # R leaves out the name above its row names.
    for parts in zip(*([""] * (width - len(row)) + row for row in header or [[]]), strict=True):
        unit = parts[-1] if len(parts) > 1 and UNIT.fullmatch(parts[-1]) else ""
        name = " ".join(parts[:-1] if unit else parts).strip()
        bracketed = re.search(r"[\[(]([^\[\]()]+)[\])]$", name)
        names.append(name)
        units.append(unit.strip("[]()") or (bracketed[1] if bracketed else ""))
    return names, units
