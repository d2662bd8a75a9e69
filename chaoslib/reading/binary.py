"""Formats that are not text: spreadsheets, NumPy arrays and biomedical recordings."""

import datetime
import importlib
import re
import warnings
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from chaoslib.errors import InputError
from chaoslib.reading.columns import listing, named_column

MAX_UNPACKED_BYTES = 500_000_000
MIN_NUMBERS_ON_A_DATA_SHEET = 10


def sheet_rows(path: Path, sheet: str | None) -> list[list[str]]:
    """A worksheet as rows of text, so that it is then read like any other table."""
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > MAX_UNPACKED_BYTES:
            raise InputError(
                f"It unpacks to {unpacked / 1e6:,.0f} MB, and the limit is {MAX_UNPACKED_BYTES / 1e6:,.0f} MB."
            )
        with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
            sheets = {}
            for page in openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets:
                page.reset_dimensions()  # some programs state them wrongly, which would cut the rows short
                sheets[page.title] = list(page.values)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"It is not a readable xlsx workbook ({error}). Save it again, as xlsx or CSV.") from None
    titles = list(sheets)
    if sheet is None:
        numbers = {
            title: sum(isinstance(cell, int | float) for row in rows for cell in row) for title, rows in sheets.items()
        }
        full = [title for title in titles if numbers[title] >= MIN_NUMBERS_ON_A_DATA_SHEET]
        if len(full) > 1:
            raise InputError(f"The sheets {listing(full, range(len(full)))} all hold numbers. Pass one as sheet.")
        sheet = max(titles, key=lambda title: (numbers[title], len(sheets[title])))
    if sheet not in sheets:
        raise InputError(f"It has no sheet {sheet!r}. Its sheets are {listing(titles, range(len(titles)))}.")
    width = max(map(len, sheets[sheet]), default=0)
    used = [
        column for column in range(width) if any(column < len(row) and row[column] is not None for row in sheets[sheet])
    ]
    return [[_as_text(row[column]) if column < len(row) else "" for column in used] for row in sheets[sheet]]


def _as_text(cell: Any) -> str:
    if isinstance(cell, datetime.datetime):
        return pd.Timestamp(cell).round("ms").isoformat()
    return "" if cell is None else str(cell).strip()


def read_npy(path: Path, column: str | int | None) -> pd.Series:
    try:
        array = np.squeeze(np.load(path, allow_pickle=False, mmap_mode="r"))
    except (ValueError, EOFError, OSError):
        raise InputError(
            "It is not an array of plain numbers; pickled objects are never loaded. Save it again."
        ) from None
    if array.dtype.names:
        array = array[array.dtype.names[_channel(list(array.dtype.names), column)]]
    elif array.ndim == 2:
        array = array if array.shape[0] >= array.shape[1] else array.T
        array = array[:, _channel([""] * array.shape[1], column)]
    elif column not in (None, 0, "0"):
        raise InputError(f"It holds one series, and no column {column!r}. Leave column out.")
    if array.ndim != 1 or array.dtype.kind not in "biuf":
        raise InputError(
            f"It holds an array of shape {array.shape} and type {array.dtype}. Save one or two axes of numbers."
        )
    return pd.Series(np.array(array, dtype=float))


def read_edf(path: Path, column: str | int | None) -> pd.Series:
    edfio = _extra("edfio")
    try:
        recording = edfio.read_bdf(path) if path.suffix.lower() == ".bdf" else edfio.read_edf(path)
        continuous, signals = recording.is_continuous, recording.signals
    except Exception as error:
        raise InputError(f"It is not a readable EDF file ({error}).") from None
    if not continuous:
        raise InputError(
            "It is an interrupted recording (EDF+D), whose pauses would be lost. Export one continuous part."
        )
    signal = signals[_channel([signal.label for signal in signals], column)]
    return _sampled(signal.data, signal.label, signal.physical_dimension, signal.sampling_frequency)


def read_wfdb(path: Path, column: str | int | None) -> pd.Series:
    wfdb = _extra("wfdb")
    try:
        record = wfdb.read_record(path.resolve(), layout="uniform").to_legacy_record()
    except Exception as error:
        raise InputError(
            f"It is not a readable WFDB record ({error}). Keep its .hea and .dat files together."
        ) from None
    channel = _channel([name or "" for name in record.sig_name], column)
    return _sampled(record.p_signal[:, channel], record.sig_name[channel], record.units[channel], record.fs)


def with_its_header(path: Path) -> Path:
    """A WFDB record is opened by its header, whichever of its files was named."""
    return path.with_suffix(".hea") if path.suffix.lower() == ".dat" and path.with_suffix(".hea").is_file() else path


def record_files(path: Path) -> list[Path]:
    """The file itself and, for a WFDB record, the headers and signal files of all its segments."""
    files, headers = {path}, [with_its_header(path)]
    for header in headers:
        if header.suffix.lower() == ".hea" and header.is_file():
            # After the record's line, each line begins with a signal's file or, for "name/count", a segment's name.
            record, *parts = re.findall(r"^\s*([^#\s]\S*)", header.read_text(encoding="latin-1"), re.MULTILINE) or [""]
            inside = [part for part in dict.fromkeys(parts) if not Path(part).anchor and ".." not in Path(part).parts]
            named = [header.parent / (f"{part}.hea" if "/" in record else part) for part in inside]
            beside = [file for file in named if file not in files]
            files |= {header, *beside}
            headers += beside
    return sorted(filter(Path.is_file, files))


def _channel(names: list[str], column: str | int | None) -> int:
    if column is None and len(names) != 1:
        raise InputError(f"It has {len(names)} channels: {listing(names, range(len(names)))}. Pass one as column.")
    return 0 if column is None else named_column(names, column)


def _sampled(values: Any, name: str, unit: str, rate: float) -> pd.Series:
    series = pd.Series(np.array(values, dtype=float), name=name)
    series.attrs = {"unit": unit, "samples_per_second": float(rate)}
    return series


def _extra(library: str) -> Any:
    try:
        return importlib.import_module(library)
    except ImportError:
        raise InputError(
            f"This format needs {library}. In the project's folder, run: pip install '.[biomedical]'"
        ) from None
