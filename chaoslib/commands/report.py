"""Notebook 12 as one self-contained page."""

import contextlib
import html
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.filters import markdown2html_mistune

from chaoslib import paths
from chaoslib.commands.execution import execute
from chaoslib.errors import InputError
from chaoslib.series.documents import read_document, replacing

NOTEBOOK = "12_your_series.ipynb"
FILES = ("report.html", "report.ipynb", "summary.json")
PAGE = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}</title><style>
body {{font: 16px/1.5 system-ui, sans-serif; color: #222; max-width: 58rem; margin: 2rem auto; padding: 0 1rem}}
h1, p, pre {{overflow-wrap: anywhere}} h2 {{margin-top: 2.2rem; border-bottom: 1px solid #ddd}}
img {{max-width: 100%}} pre {{white-space: pre-wrap; background: #f5f5f5; padding: .7rem; font-size: .85rem}}
table {{border-collapse: collapse; border: 0; font-size: .88rem; margin: 1rem 0}} .output {{overflow-x: auto}}
th, td {{text-align: left; vertical-align: top; padding: .25rem .7rem; border: 0; border-bottom: 1px solid #e5e5e5}}
.answer {{background: #eef5fa; border-left: 4px solid #0173b2; padding: .2rem 1.2rem; font-size: 1.08rem}}
.anchor-link {{display: none}}
</style></head><body>
{body}
</body></html>
"""


def write_report(source: str, parameters: dict[str, Any], out: Path | None, *, overwrite: bool) -> bool:
    """Whether it succeeded. If not, the folder is left as it was."""
    out = out or Path("report") / (re.sub(r"[^\w.-]+", "_", Path(source).stem).strip(".")[:100] or "series")
    parameters = {"source": source, **parameters}
    if not overwrite:
        _refuse_to_replace(out, parameters)
    with tempfile.TemporaryDirectory(prefix="chaoslib-report-") as scratch:
        made = Path(scratch)
        outcome = execute(paths.NOTEBOOKS / NOTEBOOK, made / "report.ipynb", parameters, {"CHAOSLIB_OUT": scratch})
        if outcome.status != "done":
            if outcome.bad_input:
                raise InputError(_in_command_terms(outcome.cause))
            print(f"{NOTEBOOK} failed in {outcome.place}: {outcome.cause}")
            return False
        (made / "report.html").write_text(_page(made / "report.ipynb", Path(source).name), encoding="utf-8")
        with contextlib.ExitStack() as together:
            for name in FILES:
                shutil.copyfile(made / name, together.enter_context(replacing(out / name)))
    print(*read_document(out / "summary.json", "chaoslib-summary")["answer"], f"See {out / 'report.html'}", sep="\n")
    return True


def _refuse_to_replace(out: Path, parameters: dict[str, Any]) -> None:
    if not any((out / name).exists() for name in FILES):
        return
    try:
        earlier = read_document(out / "summary.json", "chaoslib-summary")["settings"]
    except InputError:
        earlier = {}
    if any(earlier.get(name) != value for name, value in parameters.items()):
        raise InputError(f"{out} holds a different report. Choose another --out, or pass --overwrite.")


def _in_command_terms(message: str) -> str:
    """The library's messages name Python arguments."""
    message = message.replace("dayfirst=True", "--dayfirst").replace("dayfirst=False", "--monthfirst")
    message = re.sub(
        r"\b(decimal|blank_rows)='(.*?)'", lambda found: f"--{found[1].replace('_', '-')} {found[2]}", message
    )
    return re.sub(
        r"\b(as|in) (column|sheet|missing)\.", r"\1 --\2.", message.replace("use_times=False", "--ignore-times")
    )


def _page(notebook: Path, title: str) -> str:
    """Prose, tables and pictures without the code. nbconvert's own templates load scripts from the web."""
    parts = []
    for cell in nbformat.read(notebook, as_version=4).cells:
        if cell.cell_type == "markdown" and "notebook-only" not in cell.metadata.get("tags", []):
            parts.append(markdown2html_mistune(cell.source))
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            if "image/png" in data:
                parts.append(
                    f'<img alt="A figure for this section" src="data:image/png;base64,{data["image/png"].strip()}">'
                )
            elif "text/html" in data:
                parts.append(f'<div class="output">{data["text/html"]}</div>')
            elif output.get("name") == "stdout":
                parts.append(f"<pre>{html.escape(output.text)}</pre>")
    return PAGE.format(title=html.escape(f"{title}: chaoslib report"), body="\n".join(parts))
