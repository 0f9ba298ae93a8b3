"""A run's state in words, the same in the terminal and on the dashboard."""

from typing import Any

from relook.core.store.runs import Kind, Run, Status

METHOD_NAMES = {
    "ce": "Cross-entropy",
    "augcon": "AugCon",
    "impcon": "ImpCon",
    "sharedcon": "SharedCon",
    "infonce": "InfoNCE",
    "direct": "Direct classifier",
}
TITLES = {
    Kind.INTAKE: "Import",
    Kind.SCAN: "Scan",
    Kind.RANK: "Ranking",
    Kind.JUDGE: "Judging",
    Kind.MAP: "Map",
    Kind.TRAIN: "{method} training",
    Kind.FOLD: "{method} fold",
    Kind.MODEL: "{method} map",
    Kind.TRIAL: "{method} trial",
}


def title(run: Run) -> str:
    name = TITLES[Kind(run.kind)].format(method=METHOD_NAMES.get(run.settings.get("method", "")))
    name = "Full scan" if run.is_unasked else name
    return f"{name} on {run.device}" if run.device else name


def reading(provenance: dict[str, Any]) -> str:
    """Which sentence encoder a scan used and why, and whether it read contexts."""
    if "sentence_encoder" not in provenance:
        return ""
    words = f"Posts were read with {provenance['sentence_encoder']}"
    if not provenance.get("encoder_chosen") and "english" in provenance:
        words += f", since about {provenance['english']['share']:.0%} of them are in English"
    in_context = " Replies were read with their context, which helps."
    return f"{words}." + in_context * provenance.get("reads_context", False)


def space(run: Run) -> str:
    """The space that a map is of."""
    method = METHOD_NAMES.get(run.settings.get("method", ""))
    return f"Trained with {method}" if method else "Sentence encoder"


def state(run: Run) -> str:
    if run.status == Status.DONE:
        return f"done in {duration((run.finished_at or 0) - (run.started_at or 0))}"
    if run.status == Status.QUEUED:
        return "waiting"
    if run.status != Status.RUNNING:
        return str(run.status)
    left = "" if run.seconds_left is None else f", about {duration(run.seconds_left)} left"
    return "cancelling" if run.cancel_requested else run.stage + left


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
