"""Relook finds wrong labels, disagreement and bad implications in subjective text datasets."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from relook.core.errors import RelookError

if TYPE_CHECKING:
    from relook.api.batches import batches, redo_batch, undo_batch
    from relook.api.browsing import (
        add_rule,
        clusters,
        name_cluster,
        name_topic,
        remove_rule,
        rules,
        scores,
        search,
        topic_pairs,
        topics,
    )
    from relook.api.data import (
        change_question,
        delete,
        export,
        info,
        list_datasets,
        questions,
        rename,
    )
    from relook.api.importing import import_data
    from relook.api.judge import guideline, judge, judge_estimate, set_guideline
    from relook.api.models import (
        cancel,
        delete_experiment,
        experiment,
        list_experiments,
        predict,
        run_experiment,
        runs,
        save_model,
        scan,
        train,
    )
    from relook.api.opinions import add_opinion, compare_opinion, list_opinions
    from relook.api.reviewing import decide, forecast, history, open_flags, queue, undo
    from relook.api.rounds import (
        agreement,
        annotators,
        close_round,
        delete_round,
        labels_without,
        list_rounds,
        plan_round,
        reopen_round,
        round_answers,
        round_link,
        round_owed,
        round_people,
        round_person,
        round_report,
        write_round,
    )
    from relook.api.slices import slices
    from relook.api.upkeep import backup, prune, restore

# On a GPU, transformers would otherwise download native code for its layers, and fail offline.
os.environ["USE_HUB_KERNELS"] = "0"

__all__ = [
    "RelookError",
    "add_opinion",
    "add_rule",
    "agreement",
    "annotators",
    "backup",
    "batches",
    "cancel",
    "change_question",
    "close_round",
    "clusters",
    "compare_opinion",
    "decide",
    "delete",
    "delete_experiment",
    "delete_round",
    "experiment",
    "export",
    "forecast",
    "guideline",
    "history",
    "import_data",
    "info",
    "judge",
    "judge_estimate",
    "labels_without",
    "list_datasets",
    "list_experiments",
    "list_opinions",
    "list_rounds",
    "name_cluster",
    "name_topic",
    "open_flags",
    "plan_round",
    "predict",
    "prune",
    "questions",
    "queue",
    "redo_batch",
    "remove_rule",
    "rename",
    "reopen_round",
    "restore",
    "round_answers",
    "round_link",
    "round_owed",
    "round_people",
    "round_person",
    "round_report",
    "rules",
    "run_experiment",
    "runs",
    "save_model",
    "scan",
    "scores",
    "search",
    "set_guideline",
    "slices",
    "topic_pairs",
    "topics",
    "train",
    "undo",
    "undo_batch",
    "write_round",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `relook --help` does not wait for pandas.
    parts = "data importing batches browsing reviewing models opinions judge rounds slices upkeep"
    for part in parts.split() if name in __all__ else ():
        function = getattr(import_module(f"relook.api.{part}"), name, None)
        if getattr(function, "__module__", "").startswith("relook.api"):
            return function
    raise AttributeError(f"module 'relook' has no attribute {name!r}")
