"""Compiling a step for its callers alone.

Numba optimises each function, with all that it calls, and makes machine code of it. For a step
that is wasted, once for each level of calls above it, and it doubles the wait for a first tree.
Numba has no option to leave it out, so this overrides a private method of its `CPUCodeLibrary`.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _ForLinking(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        # Callers link the copy. In the original, private functions are unused and so are dropped.
        self._shared_module = self._final_module.clone()
        _relink(self._shared_module, "linkonce_odr")
        _relink(self._final_module, "internal")
        super()._optimize_final_module()


def _relink(module: Any, linkage: str) -> None:
    for function in module.functions:
        if not function.is_declaration and function.linkage.name == "external":
            function.linkage = linkage


class StepCompiler(Compiler):  # type: ignore[misc]
    """For numba's `pipeline_class`."""

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _ForLinking(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)
