"""The base of every result: frozen, and shown as a short table."""

import dataclasses
import html
import math
from typing import Any, Self

import numpy as np
import pandas as pd


class Result:
    """Subclasses are declared with `@dataclass(frozen=True, repr=False, eq=False)`."""

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.setflags(write=False)

    def summary(self) -> dict[str, str]:
        """Each field in a few words."""
        fields = dataclasses.fields(self)  # type: ignore[arg-type]
        return {field.name: _in_brief(getattr(self, field.name)) for field in fields if field.repr}

    def __repr__(self) -> str:
        return "\n".join([type(self).__name__, *(f"  {name}: {text}" for name, text in self.summary().items())])

    def _repr_html_(self) -> str:
        rows = "".join(
            f'<tr><th>{html.escape(name)}</th><td style="text-align:left">{html.escape(text)}</td></tr>'
            for name, text in self.summary().items()
        )
        return f'<table><caption style="text-align:left">{type(self).__name__}</caption>{rows}</table>'


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class Estimate(Result):
    """A `value` and an `interval` for its sampling and systematic error, or NaN. `reason` explains either."""

    value: float
    interval: tuple[float, float]
    reason: str

    @classmethod
    def declined(cls, reason: str, *details: Any) -> Self:
        return cls(math.nan, (math.nan, math.nan), reason, *details)


def _in_brief(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    if isinstance(value, tuple | np.ndarray) and np.ndim(value) == 1 and len(value) <= 12:
        return f"({', '.join(map(_in_brief, value))})"
    if isinstance(value, np.ndarray | pd.DataFrame | pd.Series):
        return " × ".join(map(str, value.shape)) + " values"
    if isinstance(value, dict):
        return ", ".join(f"{name}={_in_brief(item)}" for name, item in value.items())
    return str(value)
