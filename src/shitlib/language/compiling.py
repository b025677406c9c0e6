"""How the loops are compiled, and how a new process gets them back quickly."""

from collections.abc import Callable
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = Callable[..., Any]


class _LeanCache(FunctionCache):
    """numba's own cache first imports its whole compiler and SciPy, which takes 0.3 s and 40 MB."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)


def _compiler(**options: Any) -> Callable[[Function], Function]:
    def compile_lazily(function: Function) -> Any:
        dispatcher: Any = njit(nogil=True, error_model="numpy", **options)(function)
        dispatcher._cache = _LeanCache(function)
        return dispatcher

    return compile_lazily


compiled = _compiler()
# These allocate nothing, so they can skip the reference counting that would cost more than their work.
apart, helper = _compiler(_nrt=False), _compiler(_nrt=False, forceinline=True)
