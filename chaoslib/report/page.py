"""An executed notebook as one self-contained page."""

import html
from pathlib import Path

import nbformat
from nbconvert.filters import markdown2html_mistune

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


def page(notebook: Path, title: str) -> str:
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
