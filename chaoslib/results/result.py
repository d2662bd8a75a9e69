"""The base of every result: it is frozen, shows its answer first, and draws itself."""

import dataclasses
import html
import importlib
import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd

from chaoslib.results.figures import as_text, figure, with_interval
from chaoslib.results.units import Units

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_ROWS = 40


class Result:
    """Subclasses are declared with `@dataclass(frozen=True, repr=False, eq=False)`.

    Each words its `answer`, may add `_notes` and a `_table`, and names the function of `plots` that it is `drawn_by`.
    """

    drawn_by: ClassVar[str]

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.setflags(write=False)

    def answer(self) -> str:
        """What was found, in one sentence."""
        raise NotImplementedError

    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw the result on `ax`, or on a new figure, and return the axes. Every plot takes a `title`."""
        # Looked up by name, so that no method depends on the plots or loads matplotlib.
        return getattr(importlib.import_module("chaoslib.plots"), self.drawn_by)(self, ax, **options)

    def _notes(self) -> list[str]:
        return []

    def _table(self) -> pd.DataFrame | None:
        return None

    def __repr__(self) -> str:
        lines, table = [self.answer(), *filter(None, self._notes())], self._table()
        if table is not None and len(table):
            narrow = as_text(table.drop(columns="comment", errors="ignore"))
            lines.append(narrow.to_string(index=False, max_rows=MAX_ROWS))
        return "\n".join([*lines, self._contents()])

    def _repr_html_(self) -> str:
        notes, table = "".join(f"<br>{html.escape(note)}" for note in self._notes() if note), self._table()
        page = f"<p><strong>{html.escape(self.answer())}</strong>{notes}</p>"
        if table is not None and len(table):
            page += as_text(table).to_html(index=False, max_rows=MAX_ROWS)
        return inert_html(f"{page}<p><small>{html.escape(self._contents())}</small></p>")

    def _contents(self) -> str:
        names = [one.name for one in dataclasses.fields(self) if one.repr]  # type: ignore[arg-type]
        return "See " + ", ".join(f".{name}" for name in [*names, "plot()"])


@dataclass(frozen=True, repr=False, eq=False)
class SeriesResult(Result):
    """A result that is shown in the `units` of its series."""

    units: Units = field(default=Units(), kw_only=True, repr=False)

    def _embedding(self, delay: int, theiler: int) -> str:
        return f"The delay is {self.units.samples(delay)}, and the Theiler window {self.units.samples(theiler)}."


@dataclass(frozen=True, repr=False, eq=False)
class Estimate(SeriesResult):
    """A `value` and a 90% `interval` for its sampling and systematic error, or NaN. `reason` explains either."""

    value: float
    interval: tuple[float, float]
    reason: str

    @classmethod
    def declined(cls, reason: str, *details: Any, **named: Any) -> Self:
        return cls(math.nan, (math.nan, math.nan), reason, *details, **named)

    def _stated(self, quantity: str, dt: float | None = None) -> str:
        """The answer for a pure number or, given the sampling interval `dt`, for a rate."""
        if math.isnan(self.value):
            return f"No {quantity} can be given."
        unit = "" if dt is None else f"per {self.units.unit_of_dt(dt)}"
        text = f"The {quantity} is {with_interval(self.value, self.interval, unit)}"
        if unit == "per sample" and self.units.timed:
            text += f", or {figure(self.value / self.units.step)} per {self.units.time}"
        return f"{text}."


def inert_html(page: str) -> str:
    """The classes keep JupyterLab from reading the dollar signs of a user's text as mathematics."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{page}</div>'
