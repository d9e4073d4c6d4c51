"""Functions made from generated source."""

from __future__ import annotations

import hashlib
import linecache
from functools import lru_cache, partial, update_wrapper
from typing import Any


class Compiled(partial[Any]):
    """The function `name` of the module `source`. It pickles as that text, so workers need no SymPy."""

    source: str
    __name__: str

    def __new__(cls, source: str, name: str) -> Compiled:
        function = _namespace(source)[name]
        self = super().__new__(cls, function)  # partial forwards a call in C, at less cost than __call__
        update_wrapper(self, function)
        self.source = source
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Compiled, (self.source, self.__name__)

    def __repr__(self) -> str:
        return f"<compiled function {self.__name__}({', '.join(list(self.func.__annotations__)[:-1])})>"


@lru_cache(maxsize=256)
def _namespace(source: str) -> dict[str, Any]:
    filename = f"<numeric.lambdify {hashlib.sha256(source.encode()).hexdigest()[:12]}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    namespace = {"__name__": "numeric.lambdified"}
    exec(compile(source, filename, "exec"), namespace)
    return namespace
