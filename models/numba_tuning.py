"""A sturdier cache and quicker compiling, built on Numba's private classes.

It is imported only under a Numba that was tried.
"""

import hashlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from llvmlite import binding as llvm
from numba import njit, types
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.runtime.nrt import rtsys


def keep_compiled(dispatcher: Any) -> None:
    """As `cache=True` does. Raises RuntimeError if no folder can be written."""
    dispatcher._cache = _ForgivingCache(dispatcher.py_func)


def inlined(function: Any, **options: Any) -> Any:
    """`njit` for a function that is only ever part of its callers, and has no reference counting.

    Numba would make machine code of it for each width of integer and each constant that it is given.
    """
    private = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "pipeline_class": _PartCompiler}
    dispatcher: Any = njit(**options, **private)(function)
    template_for = dispatcher.get_call_template
    dispatcher.get_call_template = lambda given, named: template_for(tuple(map(_widened, given)), named)
    return dispatcher


def _widened(argument: Any) -> Any:
    return types.int64 if isinstance(argument, types.Integer) else types.unliteral(argument)


class _PartCompiler(Compiler):
    def compile_extra(self, func: Any) -> Any:
        state: Any = self.state
        state.library = _Part(state.targetctx.codegen(), func.__qualname__)
        return super().compile_extra(func)


class _Part(JITCodeLibrary):
    """Its code is only tidied and handed to its callers, which optimise it as their own."""

    def _optimize_functions(self, ll_module: Any) -> None:
        ll_module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        self._run("always_inliner", "sroa", "simplify_cfg", "instruction_combine", "global_dead_code_eliminate")
        self._shared_module = self._final_module.clone()
        self._set_linkage(self._shared_module, "linkonce_odr")
        self._set_linkage(self._final_module, "internal")
        self._run("global_dead_code_eliminate")  # which leaves nothing to make machine code of

    def _run(self, *names: str) -> None:
        passes = llvm.create_new_module_pass_manager()
        for name in names:
            getattr(passes, f"add_{name}_pass")()
        passes.run(self._final_module, self._codegen._pass_builder())

    @staticmethod
    def _set_linkage(module: Any, linkage: str) -> None:
        for function in module.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.linkage = linkage


class _ForgivingCache(FunctionCache):
    """Numba's own raises for good once a file of it is cut off, and whenever the disk is full."""

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        """Numba notices changes only in a function's own file, though it compiles in what that calls."""
        return *super()._index_key(sig, codegen), _digest(Path(self._py_func.__code__.co_filename).parent)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(Exception):
            # Numba would first load its whole compiler, which delays the opening of every score.
            rtsys.initialize(target_context)
            return self._load_overload(sig, target_context)
        with suppress(OSError):
            self.flush()
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


@cache
def _digest(folder: Path) -> bytes:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py")))).digest()
