"""Importing umap and pynndescent without compiling the many functions that Relook never calls."""

import inspect
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any
from unittest import mock


def imported(name: str) -> ModuleType:
    """numba compiles a function that declares its types as soon as it is defined.

    Here it waits for the first call, and then compiles the same code.
    """
    import numba
    from numba.core.typeinfer import register_dispatcher

    njit = numba.njit

    def on_first_call(declared: Any = None, **options: Any) -> Any:
        if declared is None or inspect.isfunction(declared):
            return njit(declared, **options)

        def decorate(function: Callable) -> Any:
            dispatcher: Any = njit(function, **options)

            def compile_as_declared(_: object) -> Any:
                del dispatcher.compile
                with register_dispatcher(dispatcher):  # so that it can call itself
                    for signature in declared if isinstance(declared, list) else [declared]:
                        dispatcher.compile(signature)
                dispatcher.disable_compile()
                return dispatcher

            dispatcher.compile = compile_as_declared
            return dispatcher

        return decorate

    with mock.patch.object(numba, "njit", on_first_call):
        return import_module(name)
