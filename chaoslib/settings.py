"""Checks on settings, shared by public functions and by the notebooks' parameter cells."""

import itertools
import math
from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np

from chaoslib.errors import InputError

HUGE = 2**40  # far past any length, and small enough for compiled code to multiply
MAX_LISTED = 100_000
MAX_NUMBERS = 10**9


def whole(name: str, value: Any, *, least: int = 1, most: int = HUGE) -> int:
    """`value` as an int, if it is a whole number in range."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        limits = (
            f"of at least {least}"
            if most == HUGE and not (isinstance(value, Integral) and int(value) > most)
            else f"from {least} to {most}"
        )
        raise InputError(f"{name} must be a whole number {limits}, not {value!r}.")
    return int(value)


def wholes(name: str, values: Any, *, least: int = 1, most: int = HUGE) -> tuple[int, ...]:
    """One whole number or several, without repeats, in the order given."""
    return tuple(dict.fromkeys(whole(name, value, least=least, most=most) for value in one_or_more(name, values)))


def number(name: str, value: Any, *, above: float = 0.0, below: float = math.inf) -> float:
    """`value` as a float, if it lies strictly between the limits."""
    if isinstance(value, bool) or not isinstance(value, Real) or not above < float(value) < below:
        limits = f"above {above:g}" if math.isinf(below) else f"between {above:g} and {below:g}"
        raise InputError(f"{name} must be a number {limits}, not {value!r}.")
    return float(value)


def flag(name: str, value: Any) -> bool:
    """Refuses text, since "false" from a command line would count as true."""
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def choice(name: str, value: Any, options: Collection[str]) -> str:
    if not isinstance(value, str) or value not in options:
        raise InputError(f"{name} must be one of {', '.join(options)}, not {value!r}.")
    return value


def one_or_more(name: str, values: Any, limit: int = MAX_LISTED, *, empty: bool = False) -> list[Any]:
    """A list of at most `limit` values. An endless or huge range is refused without being listed."""
    several = isinstance(values, Iterable) and not isinstance(values, str)
    listed = list(itertools.islice(values, limit + 1)) if several else [values]
    if len(listed) > limit:
        raise InputError(f"{name} has more than {limit:,} values, which is the limit. Give fewer.")
    if not listed and not empty:
        raise InputError(f"{name} is empty. Give at least one value.")
    return listed


def unused(where: str, **given: bool) -> None:
    """Refuse the settings that were `given`, since they would be ignored."""
    if names := [name for name, is_given in given.items() if is_given]:
        raise InputError(f"{names[0]} is not used {where}. Leave it out.")


def within_memory(*shape: int) -> None:
    if math.prod(shape) > MAX_NUMBERS:
        raise InputError(
            f"That would be {math.prod(shape):,} numbers, and the limit is {MAX_NUMBERS:,}. Ask for fewer."
        )


def generator(seed: Any, *streams: int) -> np.random.Generator:
    """A private random generator; different `streams` of one seed are independent."""
    return np.random.default_rng(np.random.SeedSequence(whole("seed", seed, least=0, most=2**64), spawn_key=streams))
