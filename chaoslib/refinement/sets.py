"""Labelled sets of subsequences (Original, Refined, Augmented) and their file format."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from chaoslib import settings
from chaoslib.errors import InputError
from chaoslib.refinement.algorithm import refine
from chaoslib.results.result import Result
from chaoslib.results.units import counted
from chaoslib.series.gaps import window_starts
from chaoslib.series.gate import Floats, Ints, SeriesLike, as_values
from chaoslib.store.documents import read_document, write_document

FORMAT = "chaoslib-subsequences"
NO_GROUP = -1


@dataclass(frozen=True, repr=False, eq=False)
class SubsequenceSet(Result):
    """Row `i` of `table` gives the `source`, `label`, `group` and time `shift` of row `i` of `signals`.

    Groups are numbered within each source, and windows outside any group have -1. `shortfalls` names each source
    that gave fewer refined signals than its length calls for, with the reason.
    """

    signals: Floats
    table: pd.DataFrame
    sources: dict[str, Floats] = field(repr=False)
    source_labels: dict[str, str] = field(repr=False)
    settings: dict[str, Any]
    shortfalls: dict[str, str]

    drawn_by = "subsequences"

    def __len__(self) -> int:
        return len(self.signals)

    def select(self, names: Iterable[str]) -> "SubsequenceSet":
        """The subsequences of the named sources."""
        sources = {name: self.sources[settings.choice("source", name, self.sources)] for name in names}
        rows = self.table.loc[self.table["source"].isin(sources), ["source", "group", "shift"]]
        shortfalls = {name: reason for name, reason in self.shortfalls.items() if name in sources}
        return _assemble(sources, self.source_labels, list(rows.itertuples(index=False)), self.settings, shortfalls)

    def write(self, path: str | Path, *, overwrite: bool = False) -> Path:
        """Store the set, with its sources, as one JSON file (see docs/formats.md)."""
        sources = [
            {"name": name, "label": self.source_labels[name], "values": np.where(np.isnan(values), None, values)}  # type: ignore[call-overload]
            for name, values in self.sources.items()
        ]
        rows = self.table[["source", "group", "shift"]].to_dict("records")
        content = {
            "settings": self.settings,
            "shortfalls": self.shortfalls,
            "sources": sources,
            "subsequences": [{**row, "values": signal} for row, signal in zip(rows, self.signals, strict=True)],
        }
        return write_document(path, FORMAT, content, overwrite=overwrite)

    def answer(self) -> str:
        size = f"{counted(len(self), 'subsequence')} of {self.signals.shape[1]} samples"
        return f"{size}, from {counted(len(self.sources), 'source')}."

    def _notes(self) -> list[str]:
        return [f"Too few refined signals came from {counted(len(self.shortfalls), 'source')}."] * bool(self.shortfalls)

    def _table(self) -> pd.DataFrame:
        return self.table.groupby("label", as_index=False)["source"].agg(sources="nunique", subsequences="size")


def read_set(path: str | Path) -> SubsequenceSet:
    """Read what `SubsequenceSet.write` stored."""
    document = read_document(path, FORMAT)
    try:
        rows = document["subsequences"]
        result = _assemble(
            {source["name"]: np.array(source["values"], dtype=float) for source in document["sources"]},
            {source["name"]: source["label"] for source in document["sources"]},
            [(row["source"], row["group"], row["shift"]) for row in rows],
            document["settings"],
            document["shortfalls"],
        )
        intact = result.signals.tolist() == [row["values"] for row in rows]
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged ({error!r}). Write the set again.") from None
    if not intact:
        raise InputError(f"{path} is damaged: a subsequence differs from its source. Write the set again.")
    return result


def original_set(
    sources: Mapping[str, SeriesLike], labels: Mapping[str, str], *, length: int = 100, count: int | None = None
) -> SubsequenceSet:
    """Plain windows that touch no gap: end to end or, given a `count`, that many from each source, evenly spaced."""
    length = settings.whole("length", length, least=2)
    count = None if count is None else settings.whole("count", count)
    checked = _checked(sources, labels)
    shifts = _for_each(checked, lambda values: _plain_shifts(values, length, count))
    rows = [(name, NO_GROUP, shift) for name in checked for shift in shifts[name]]
    return _assemble(checked, labels, rows, {"length": length, "count": count}, {})


def refined_set(
    sources: Mapping[str, SeriesLike], labels: Mapping[str, str], *, length: int = 100, seed: int = 0, **options: Any
) -> SubsequenceSet:
    """The refined signals of every source. `options` go to `refine`."""
    checked = _checked(sources, labels)
    found = _for_each(checked, lambda values: refine(values, length=length, seed=seed, **options))
    rows = [(name, *row) for name, one in found.items() for row in zip(one.groups, one.starts, strict=True)]
    shortfalls = {name: one.reason for name, one in found.items() if not one.complete}
    return _assemble(checked, labels, rows, {"length": length, "seed": seed, **options}, shortfalls)


def random_set(like: SubsequenceSet, *, seed: int = 0) -> SubsequenceSet:
    """The control for a refined set: from each of its sources as many windows, from random places."""
    rng, length, rows = settings.generator(seed), like.settings["length"], []
    for name, count in like.table["source"].value_counts(sort=False).items():
        rows += [(name, NO_GROUP, shift) for shift in rng.choice(window_starts(like.sources[name], length), count)]
    return _assemble(like.sources, like.source_labels, rows, {"length": length, "seed": seed}, {})


def augmented_set(original: SubsequenceSet, refined: SubsequenceSet) -> SubsequenceSet:
    """The Original windows followed by the Refined ones."""
    if original.settings["length"] != refined.settings["length"]:
        raise InputError("The two sets have subsequences of different lengths. Build both with the same length.")
    for name in original.sources.keys() & refined.sources.keys():
        same_values = np.array_equal(original.sources[name], refined.sources[name], equal_nan=True)
        if not same_values or original.source_labels[name] != refined.source_labels[name]:
            raise InputError(f"The two sets mean different sources by {name!r}. Rename one of them.")
    table = pd.concat([original.table, refined.table])
    return _assemble(
        original.sources | refined.sources,
        original.source_labels | refined.source_labels,
        list(zip(table["source"], table["group"], table["shift"], strict=True)),
        original.settings | refined.settings,
        original.shortfalls | refined.shortfalls,
    )


def _checked(sources: Mapping[str, SeriesLike], labels: Mapping[str, str]) -> dict[str, Floats]:
    if not (isinstance(sources, Mapping) and isinstance(labels, Mapping) and sources):
        raise InputError("Give the sources as a dict from name to series, and the labels as one from name to text.")
    for name in sources:
        if not (isinstance(name, str) and isinstance(labels.get(name), str)):
            raise InputError(f"The source {name!r} needs text for its name and its label. Add it to labels.")
    return _for_each(sources, as_values)


def _for_each(sources: Mapping[str, Any], action: Callable[[Any], Any]) -> dict[str, Any]:
    results = {}
    for name, source in sources.items():
        try:
            results[name] = action(source)
        except InputError as error:
            raise InputError(f"Source {name!r}: {error}") from None
    return results


def _plain_shifts(values: Floats, length: int, count: int | None) -> Ints:
    starts = window_starts(values, length)
    if len(starts) < (count or 1):
        raise InputError(f"Only {len(starts)} windows of {length} samples are free of gaps. Lower length or count.")
    if count is not None:
        return starts[np.linspace(0, len(starts) - 1, count).round().astype(int)]
    stretches = np.split(starts, np.flatnonzero(np.diff(starts) > 1) + 1)
    return np.concatenate([stretch[::length] for stretch in stretches])


def _assemble(
    sources: dict[str, Floats],
    labels: Mapping[str, str],
    rows: list[tuple[str, int, int]],
    used: dict[str, Any],
    shortfalls: dict[str, str],
) -> SubsequenceSet:
    length = used["length"]
    signals = np.array([sources[name][shift : shift + length] for name, _, shift in rows]).reshape(len(rows), length)
    table = pd.DataFrame(
        [(name, labels[name], int(group), int(shift)) for name, group, shift in rows],
        columns=["source", "label", "group", "shift"],
    )
    return SubsequenceSet(signals, table, sources, {name: labels[name] for name in sources}, used, shortfalls)
