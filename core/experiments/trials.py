"""Which runs stand as an experiment's trials, and what to call them.

A configuration is the trials that differ only in seed.
"""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pandas as pd

from relook.core.contrastive.settings import SETTINGS
from relook.core.store import runs
from relook.core.store.runs import Kind, Run, Status
from relook.core.store.workspace import Workspace

TUNABLE = [name for name in SETTINGS if name != "seed"]
DESCRIBING = ["method", *TUNABLE, "mapping", "borrow"]


def overview(workspace: Workspace) -> pd.DataFrame:
    rows = [
        (run.settings["experiment"], run.status == Status.DONE)
        for run in latest(runs.of_kind(workspace, Kind.TRIAL))
    ]
    table = pd.DataFrame(rows, columns=["name", "done"]).groupby("name", as_index=False, sort=False)
    return table.agg(trials=("done", "size"), done=("done", "sum"))


def latest(trials: list[Run]) -> list[Run]:
    """A trial that was started again stands in for its earlier runs."""
    return list(
        {(r.dataset_id, json.dumps(r.settings, sort_keys=True)): r for r in trials}.values()
    )


def with_best_models(trials: list[Run]) -> set[int]:
    """The best run on dev of each method, on each dataset under each mapping."""
    done = [run for run in latest(trials) if run.status == Status.DONE]
    done.sort(key=lambda run: (run.metrics or {})["dev_macro_f1"])
    return set({(r.dataset_id, r.settings["method"], _rules(r)): r.id for r in done}.values())


def settings_of(run: Run, dataset_names: Mapping[int, str]) -> dict[str, Any]:
    """Those that have an effect on its method, with the recipe's own once the run has started."""
    provenance, method = run.provenance or {}, run.settings["method"]
    known = {"paraphrases": "", "recipe": "default"} | provenance.get("recipe", {})
    known |= run.settings | provenance.get("suggested", {})
    known["sentence_encoder"] = provenance.get(
        "sentence_encoder", known.get("sentence_encoder") or None
    )
    settings = {
        n: known[n] for n in TUNABLE if known.get(n) is not None and method in SETTINGS[n].methods
    }
    lenders = " + ".join(dataset_names.get(n, "a deleted dataset") for n in known["borrow"])
    return {"method": method, **settings, "mapping": _rules(run), "borrow": lenders}


def configurations(trials: list[Run], settings: Mapping[int, dict[str, Any]]) -> dict[int, str]:
    """Each run's method, with the settings in which it differs from the method's other runs."""
    groups, names = defaultdict(list), {}
    for run in trials:
        groups[run.settings["method"], run.dataset_id].append(run.id)
    for (method, _), run_ids in groups.items():
        group = [settings[run_id] for run_id in run_ids]
        varied = [name for name in DESCRIBING if len({s[name] for s in group if name in s}) > 1]
        for run_id, own in zip(run_ids, group, strict=True):
            names[run_id] = ", ".join([method, *(f"{n}={own[n]}" for n in varied if own.get(n))])
    return names


def _rules(run: Run) -> str:
    return " ".join(f"{old}→{new}" for old, new in sorted(run.settings["mapping"].items()))
