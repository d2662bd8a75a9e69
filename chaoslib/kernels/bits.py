"""The processor's count of set bits, for compiled code."""

from typing import Any

import numba
from numba.extending import intrinsic


def _population_count(typing_context: Any, word: Any) -> Any:
    return numba.int64(numba.uint64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


population_count: Any = intrinsic(_population_count)
