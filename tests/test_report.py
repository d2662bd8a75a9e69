import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd

from chaoslib.systems import simulate


def report(*arguments, cwd):
    return subprocess.run(
        [sys.executable, "-m", "chaoslib", "report", *arguments], cwd=cwd, capture_output=True, text=True
    )


def test_a_report_opens_with_its_answer_and_keeps_names_as_text(tmp_path):
    file, column = "<b>{x}' $\\frac$.csv", '<script>alert("1")</script> $\\bad{$ ($\\x$)'
    x = simulate("henon", 580)
    x[300:330] = x[300]
    pd.DataFrame({column: x, "other": np.arange(580) % 7}).to_csv(tmp_path / file, index=False)

    asked = report(file, "--out", "out", cwd=tmp_path)
    assert asked.returncode == 2
    assert "Pass one as --column" in asked.stderr
    assert not (tmp_path / "out").exists()

    assert report(file, "--column", column, "--rate", "10", "--out", "out", cwd=tmp_path).returncode == 0
    page, summary = (tmp_path / "out/report.html").read_text(), json.loads((tmp_path / "out/summary.json").read_text())
    assert (summary["verdict"], summary["left_out"], summary["settings"]["column"]) == ("chaotic", 30, column)
    assert page.index("The series is chaotic") < page.index("0.1 seconds") < page.index("Data quality")
    assert not re.search(r"<script|<b>|https?://|import chaoslib", page)
    assert page.count("<img") == 4

    other = report(file, "--column", "other", "--out", "out", cwd=tmp_path)
    assert "--overwrite" in other.stderr
    assert (tmp_path / "out/report.html").read_text() == page


def test_a_tiny_series_gets_reasons(tmp_path):
    (tmp_path / "few.txt").write_text("3\n1\n4\n1\n5\n9\n2\n6\n")
    done = report("few.txt", cwd=tmp_path)
    assert done.returncode == 0
    assert "8 values are too few" in done.stdout
    assert "There is no forecast" in (tmp_path / "report/few/report.html").read_text()
