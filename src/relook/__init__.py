"""Relook finds wrong labels, disagreement and bad implications in subjective text datasets."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from relook.core.errors import RelookError

if TYPE_CHECKING:
    from relook.api import (
        cancel,
        decide,
        delete,
        delete_experiment,
        experiment,
        export,
        forecast,
        import_data,
        info,
        list_datasets,
        list_experiments,
        open_flags,
        predict,
        queue,
        rename,
        run_experiment,
        runs,
        save_model,
        scan,
        scores,
        train,
        undo,
    )

__all__ = [
    "RelookError",
    "cancel",
    "decide",
    "delete",
    "delete_experiment",
    "experiment",
    "export",
    "forecast",
    "import_data",
    "info",
    "list_datasets",
    "list_experiments",
    "open_flags",
    "predict",
    "queue",
    "rename",
    "run_experiment",
    "runs",
    "save_model",
    "scan",
    "scores",
    "train",
    "undo",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `relook --help` does not wait for pandas.
    if name in __all__:
        return getattr(import_module("relook.api"), name)
    raise AttributeError(f"module 'relook' has no attribute {name!r}")
