"""Second opinions from your own models."""

from collections.abc import Sequence

from relook.api.arguments import as_list, ask, by_option, by_part, find, user
from relook.api.models import start
from relook.core.importing.files import Source
from relook.core.importing.report import Report
from relook.core.services import opinions
from relook.jobs.supervisor import Watcher

list_opinions = by_option(opinions.table)
compare_opinion = by_part(opinions.compare)


def add_opinion(
    dataset: str,
    source: Source | Sequence[Source],
    name: str,
    *,
    question: str | None = None,
    saw_labels: bool = False,
    encoding: str | None = None,
    background: bool = False,
    watch: Watcher | None = None,
) -> Report:
    """Add a model's chances or verdicts as a batch, and rank a scanned dataset again.

    With `saw_labels`, for a model that was trained on these labels, it counts on test posts alone.
    """
    report = opinions.add(
        user(), ask(dataset, question).one_part(), as_list(source), name, saw_labels, encoding
    )
    rank_again(dataset, background, watch)
    return report


def rank_again(dataset: str, background: bool = False, watch: Watcher | None = None) -> None:
    if job_id := opinions.plan_ranking(user(), find(dataset)):
        start(job_id, background, watch)
