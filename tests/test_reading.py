"""Small files of our own making, with the quirks of real downloads."""

import datetime
import os
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import chaoslib as cl
from chaoslib.reading import files

DAYS = pd.date_range("1999-12-10", periods=40)
FLOWS = [1000.5 + 37.25 * (day * 7 % 11) for day in range(40)]


@pytest.fixture
def read(tmp_path):
    def read(text, *column, encoding="utf-8", **options):
        (tmp_path / "file.csv").write_bytes(text.encode(encoding))
        return cl.read_series(tmp_path / "file.csv", *column, **options)

    return read


def rows(date="%Y-%m-%d", separator=",", number=str):
    return "".join(f"{day:{date}}{separator}{number(flow)}\n" for day, flow in zip(DAYS, FLOWS, strict=True))


def with_comma(flow):
    return str(flow).replace(".", ",")


SPELLINGS = {
    "clean": "date,flow\n" + rows(),
    "no header": rows(),
    "title and comma-separated preamble": "River Itchen\nStation,42010\nArea,360.5\n\nDATE,FLOW\n" + rows(),
    "padded title": "River Itchen,\n,\ndate,flow\n" + rows(),
    "comments": "# made 2020-01-01\n# date,flow\n" + rows(),
    "units row": "date,flow\n,m3/s\n" + rows(),
    "tabs": "date\tflow\n" + rows(separator="\t"),
    "spaces": rows(separator="   "),
    "semicolons and decimal commas": "Datum;Abfluß\n" + rows("%d.%m.%Y", ";", with_comma),
    "quoted decimal commas": rows(number=lambda flow: f'"{with_comma(flow)}"'),
    "thousands": rows(number=lambda flow: f'"{flow:,}"'),
    "European thousands": rows(separator=";", number=lambda flow: f"{flow:,}".translate(str.maketrans(",.", ".,"))),
    "day first": rows("%d/%m/%Y"),
    "month first": rows("%m/%d/%y"),
    "month names": rows("%d-%b-%Y"),
    "long dates": rows('"%B %d, %Y"'),
    "compact dates": rows("%Y%m%d"),
    "date in three columns": "Year,Month,Day,Q\n" + rows("%Y,%m,%d"),
    "midnight": rows("%Y-%m-%dT00:00:00Z"),
    "newest first": "\n".join(rows().splitlines()[::-1]),
    "empty rows and Windows line ends": rows().replace("\n", "\r\n\r\n"),
    "trailing separators": "date,flow,\n" + rows().replace("\n", ",\n"),
    "a footer": "date,flow\n" + rows() + "\nTotal,47000\nSource: the agency\n",
    "a repeated header and repeated rows": 2 * ("date,flow\n" + rows()),
    "row numbers": ",date,flow\n" + "".join(f"{n},{row}\n" for n, row in enumerate(rows().splitlines())),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_gives_the_same_series(read, name):
    series = read(SPELLINGS[name])
    assert series.tolist() == FLOWS
    assert series.index.equals(DAYS)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(read, encoding):
    assert read(SPELLINGS["semicolons and decimal commas"], "abfluß", encoding=encoding).tolist() == FLOWS


def test_absent_days_status_words_and_codes_are_gaps(read):
    series = read("date,q\n2000-01-01,0\n2000-01-02,Ice\n2000-01-03,-999\n2000-01-05,\n2000-01-06,-2\n2000-01-07,5\n")
    np.testing.assert_array_equal(series, [0, np.nan, np.nan, np.nan, np.nan, -2, 5])
    assert series.attrs["gaps"] == 4
    assert series.attrs["flags"]["Ice"] == [("2000-01-02 00:00:00",) * 2]


def test_a_code_within_the_range_of_the_data_is_a_value(read):
    assert read("x\n-120\n-99\n80\n").tolist() == [-120, -99, 80]
    assert read("x\n-120\n-99\n80\n", missing=-99).isna().tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("2000-01,1\n2000-02,2\n2000-04,4\n", "MS"),
        ("m,q\nNov-99,1\nDec-99,2\nFeb-00,4\n", "MS"),
        ("2000-01-16,1\n2000-02-15,2\n2000-04-16,4\n", "MS"),
        ("".join(f"2000-01-01 00:00:00.{ms:03},{x}\n" for ms, x in [(0, 1), (16, 2), (47, 4)]), "15667us"),
        ("year,q\n1950,1\n1951,2\n1953,4\n", "12MS"),
        ("2000-01-01 23:45,1\n2000-01-01 24:00,2\n2000-01-02 00:30,4\n", "15min"),
        ("d,t,q\n1/13/2000,11:00 AM,1\n1/13/2000,12:00 PM,2\n1/13/2000,2:00 PM,4\n", "h"),
        ("2021-10-31T02:00+02:00,1\n2021-10-31T02:00+01:00,2\n2021-10-31T04:00+01:00,4\n", "h"),
    ],
)
def test_other_steps_keep_their_gap(read, text, step):
    series = read(text)
    np.testing.assert_array_equal(series, [1, 2, np.nan, 4])
    assert series.index.freqstr == step


def test_a_series_in_one_row(read):
    np.testing.assert_array_equal(read("1.5,2.5,,4.5,\n"), [1.5, 2.5, np.nan, 4.5])


def test_a_mistyped_year_is_reported(read):
    with pytest.raises(cl.InputError, match="2200-01-19.*mistyped"):
        read(rows() + "2200-01-19,1")


def test_a_count_with_most_rows_absent_keeps_its_gaps(read):
    steps = np.cumsum([0, *np.tile([1, 2, 3, 2, 1, 2, 4], 10)])
    series = read("time,volts\n" + "".join(f"{k / 100},{k % 7}\n" for k in steps))
    assert np.flatnonzero(series.notna()).tolist() == steps.tolist()


def test_rounded_seconds_keep_their_gap(read):
    series = read("time,volts\n" + "".join(f"{k / 64:.3f},{k % 7}\n" for k in range(200) if k != 50))
    assert (len(series), np.flatnonzero(series.isna()).tolist()) == (200, [50])


@pytest.mark.parametrize(
    ("text", "message", "option", "expected"),
    [
        ("d,a,b\n2000-01-01,1,2\n2000-01-02,3,4\n", "2 columns of numbers: 'a', 'b'", {"column": "B"}, [2, 4]),
        ("01/02/2000,1\n02/02/2000,2\n", "Line 1 has 01/02/2000.*dayfirst", {"dayfirst": True}, [1, 2]),
        ("2000-01-01,1\n2000-01-01,2\n", "2000-01-01.*different values", {"use_times": False}, [1, 2]),
        ('d,q\n2000-01-01,"1,250"\n2000-01-02,980\n', "Line 2 holds '1,250'.*decimal", {"decimal": "."}, [1250, 980]),
        ("1,5\n2,25\n7,5\n", "one number with a decimal comma or two", {"decimal": ","}, [1.5, 2.25, 7.5]),
        ("x\n1\nerror\n3\n4\n", "Line 3, 'error', stands between", {"missing": "error"}, [1, np.nan, 3, 4]),
        ("x\n1\n2\n\n4\n", "Line 4 is empty.*blank_rows", {"blank_rows": "gap"}, [1, 2, np.nan, 4]),
        (
            "d,q\n2000-01-01,1\n2000-01-02,<0.1\n2000-01-03,2\n",
            "Line 3 holds '<0.1'",
            {"missing": "<0.1"},
            [1, np.nan, 2],
        ),
    ],
)
def test_an_ambiguity_names_its_cause_and_the_option_that_settles_it(read, text, message, option, expected):
    with pytest.raises(cl.InputError, match=message):
        read(text)
    np.testing.assert_array_equal(read(text, **option), expected)


@pytest.mark.parametrize("last", ["2000-02-30,1", "2000-0l-19,1", "2000-01-19,1,5"])
def test_a_mistyped_row_is_reported_even_at_the_end(read, last):
    with pytest.raises(cl.InputError, match="Line 41"):
        read(rows() + last)


def test_usgs_rdb_gives_the_mean_discharge_with_its_flags(read):
    names = (
        "agency_cd site_no datetime 1_00010_00003 1_00010_00003_cd 2_00060_00001 2_00060_00001_cd 3_00060_00003 "
        "3_00060_00003_cd"
    )
    lines = [
        names,
        "5s 15s 20d 14n 10s 14n 10s 14n 10s",
        "USGS 0123 2000-01-01 4.5 A 90 A 80 A:e",
        "USGS 0123 2000-01-02 4 A 70 A Ice P",
        "USGS 0123 2000-01-03 3 A 60 A 50 P",
    ]
    series = read("# 3 00060 Discharge\n" + "\n".join(lines).replace(" ", "\t"))
    np.testing.assert_array_equal(series, [80, np.nan, 50])
    assert (series.attrs["unit"], list(series.attrs["flags"])) == ("ft³/s", ["A:e", "P Ice", "P"])


def test_the_usgs_services_csv_holds_several_series(read):
    text = (
        "x,y,monitoring_location_id,parameter_code,statistic_id,time,va"
        "lue,unit_of_measure,approval_status,qualifier,last_modified\n"
    )
    for code, day, value, unit in [("00060", 2, 70, "ft^3/s"), ("00010", 1, 12, "degC"), ("00060", 1, 60, "ft^3/s")]:
        text += f"-120.9,37.3,USGS-1,{code},00003,2020-01-0{day},{value},{unit},Approved,,2026-04-15T16:30:14.6+00:00\n"
    assert (read(text).tolist(), read(text).attrs["unit"]) == ([60, 70], "ft^3/s")
    assert read(text, "00010").tolist() == [12]


def test_camels_grdc_and_empatica(read):
    camels = read("01013500 1980 01 31   655.00 A\n01013500 1980 02 01  -999.00 M\n01013500 1980 02 02   625.00 A:e\n")
    grdc = read(
        "# Unit of measure: m³/s\nYYYY-MM-DD;hh:mm; Value\n1980-01-31;--:--;  655.000\n1980-02-01;--:--; "
        "-999.000\n1980-02-02;--:--; 625.000\n",
        encoding="cp1252",
    )
    for series, unit in [(camels, "ft³/s"), (grdc, "m³/s")]:
        np.testing.assert_array_equal(series, [655, np.nan, 625])
        assert (series.index[0], series.attrs["unit"]) == (pd.Timestamp("1980-01-31"), unit)
    wristband = read("1560279825.00\n64.000000\n-0.00\n1.5\n-3.25\n")
    assert (wristband.tolist(), wristband.attrs["samples_per_second"]) == ([0, 1.5, -3.25], 64)


def test_a_workbook_with_a_title_and_a_notes_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes", 2020])
    sheet = book.create_sheet("data")
    for row in [
        [None, "Flows"],
        [],
        [None, "Date", "Flow"],
        *([None, day.to_pydatetime(), flow] for day, flow in zip(DAYS, FLOWS, strict=True)),
    ]:
        sheet.append(row)
    book.save(tmp_path / "flows.xlsx")
    series = cl.read_series(tmp_path / "flows.xlsx")
    assert (series.tolist(), series.index[0]) == (FLOWS, datetime.datetime(1999, 12, 10))


def test_arrays_are_read_and_pickles_are_not(tmp_path):
    np.save(tmp_path / "two.npy", np.arange(10, dtype=np.int16).reshape(5, 2))
    assert cl.read_series(tmp_path / "two.npy", 1).tolist() == [1, 3, 5, 7, 9]
    np.save(tmp_path / "objects.npy", np.array([{}, 1]))
    with pytest.raises(cl.InputError, match="never loaded"):
        cl.read_series(tmp_path / "objects.npy")


def test_biomedical_recordings(tmp_path):
    edfio, wfdb = pytest.importorskip("edfio"), pytest.importorskip("wfdb")
    wave = np.sin(np.arange(256) / 5)
    edfio.Edf(
        [edfio.EdfSignal(x, 64, label=name, physical_dimension="mV") for name, x in [("ECG", wave), ("PPG", -wave)]]
    ).write(tmp_path / "r.edf")
    wfdb.wrsamp(
        "r", 64, ["mV", "mV"], ["ECG", "PPG"], np.column_stack([wave, -wave]), fmt=["16", "16"], write_dir=str(tmp_path)
    )
    for name in ("r.edf", "r.hea", "r.dat"):
        series = cl.read_series(tmp_path / name, "ppg")
        np.testing.assert_allclose(series, -wave, atol=1e-3)
        assert (series.attrs["samples_per_second"], series.attrs["unit"]) == (64, "mV")


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as stream:
        stream.truncate(files.MAX_BYTES + 1)
    with pytest.raises(cl.InputError, match="limit is 200 MB"):
        cl.read_series(tmp_path / "huge.csv")


@pytest.mark.parametrize(
    ("name", "column", "days", "first", "gaps", "mean"),
    [
        ("usgs_04165500_ice_eqp.rdb", None, 7500, "1998-01-24", 59, 676.8201),
        ("usgs_03451500_multiparam.rdb", None, 4018, "2000-01-01", 0, 1825.2586),
        ("camels_06332515_streamflow_qc.txt", None, 8000, "1993-02-05", 84, 4.6299),
        ("bavaria_gkd_15325004.csv", "Mittelwert", 7577, "1995-03-05", 118, 0.4171),
        ("korean_headers_hapcheon_utf8bom.csv", "당일유입량", 1100, "2020-03-31", 0, 19.3158),
    ],
)
def test_real_downloads(name, column, days, first, gaps, mean):
    series = cl.read_series(cl.datasets.own_folder("downloads") / name, column)
    assert (len(series), f"{series.index[0]:%F}", series.isna().sum(), round(series.mean(), 4)) == (
        days,
        first,
        gaps,
        mean,
    )


PIECES = [
    *',;\t \n\n\n"#.-:/eE0123456789',
    "\r",
    "\0",
    "2000-01-01",
    "99/99/99",
    "1e999",
    "nan",
    "date",
    "year",
    "time",
    "12:00",
    "٣",
    "²",
]


@settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 300)))
@given(
    st.sampled_from(["", "1\n2\n3\n", "time,x\n0,1\n1,5\n2,3\n", *(text[:150] for text in SPELLINGS.values())]),
    st.lists(st.tuples(st.integers(0, 150), st.integers(0, 12), st.sampled_from(PIECES)), max_size=8),
)
def test_a_mangled_file_is_read_or_refused_but_never_crashes(tmp_path_factory, text, edits):
    for place, cut, piece in edits:
        text = text[:place] + piece + text[place + cut * (cut > 8) :]
    path = Path(tmp_path_factory.getbasetemp()) / "mangled.csv"
    path.write_bytes(text.encode())
    try:
        series = cl.read_series(path)
    except cl.InputError:
        return
    assert series.dtype == float
    assert np.isfinite(series.dropna()).all()
