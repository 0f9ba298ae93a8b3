"""What a judge would be asked, and how much that is. Nothing is sent from here."""

from dataclasses import dataclass, field
from numbers import Integral

import pandas as pd

from relook.core.choices import QuestionKind
from relook.core.dataset.opinion import SWAPPED, Subject
from relook.core.dataset.questions import Question
from relook.core.errors import Cure, RelookError, counted, listed
from relook.core.judge import cases, choosing
from relook.core.judge.answers import REFUSAL
from relook.core.judge.endpoint import Endpoint
from relook.core.judge.prompts import Prompt
from relook.core.review.queues import SCAN_AGAIN, current_run, reviews
from relook.core.store import datasets, judgements, opinions, rules
from relook.core.store.datasets import Dataset

SUBJECTS = {"errors": Subject.LABELS, "implications": Subject.IMPLICATIONS}
NOUNS = {"errors": "post", "implications": "implication"}
MOST_POSTS = 100_000
TRUSTED_FROM = 50  # answers
BYTES_A_TOKEN = 4
TOKENS_AN_ANSWER = 60
LEAST_READ = 500  # cases at a time


@dataclass(frozen=True)
class Estimate:
    host: str
    model: str
    queue: str
    posts: int  # or implications
    requests: int  # which leaves out cached answers, and repeats of a text
    tokens_in: int
    tokens_out: int
    judged_before: int
    unexplained: list[str]  # labels
    question: Question
    prompt: str = field(repr=False)  # its digest
    cases: list[list[int]] = field(repr=False)

    def __str__(self) -> str:
        noun, judge = NOUNS[self.queue], f"{self.model} at {self.host}"
        if not self.posts:
            return f"No {noun} is left for {judge}: each is judged, refused or settled."
        words = (
            f"{counted(self.posts, noun)} will be judged by {judge}. That takes "
            f"{counted(self.requests, 'request')}, and about {_rounded(self.tokens_in):,} tokens "
            f"in and {_rounded(self.tokens_out):,} out."
        )
        if spared := self.posts - self.requests:
            words += f" Cached answers and repeated texts cover the other {spared:,}."
        if self.posts + self.judged_before < TRUSTED_FROM:
            words += f" An opinion needs about {TRUSTED_FROM} answers before it is trusted."
        if self.unexplained:
            words += (
                f" The judge will have to guess what {listed(self.unexplained, 5)} stand for, so "
                "write a guideline first."
            )
        return words


def asked(dataset: Dataset, queue: str) -> Dataset:
    return dataset.first if queue == "implications" else dataset.one_part()


def prompt_for(dataset: Dataset, queue: str) -> Prompt:
    if queue not in SUBJECTS:
        raise RelookError(f"A judge works on {listed(SUBJECTS)}, and not on {queue!r}.")
    labels = tuple(datasets.labels(dataset))
    guideline = rules.whole_guideline(dataset)
    is_plain = len(dataset.parts) == 1 and dataset.question.kind == QuestionKind.CHOICE
    return Prompt(SUBJECTS[queue], labels, guideline, None if is_plain else dataset.question)


def estimate(dataset: Dataset, endpoint: Endpoint, queue: str, budget: int) -> Estimate:
    if not isinstance(budget, Integral) or not 1 <= budget <= MOST_POSTS:
        cause = f"A budget is a whole number from 1 to {MOST_POSTS:,}."
        raise RelookError(cause, Cure("Choose another", "budget", "POSTS"))
    dataset = asked(dataset, queue)
    prompt = prompt_for(dataset, queue)
    items = _open_items(dataset, queue)
    picker = _Picker(dataset, prompt, endpoint.model)
    # The random ones first, so that the others take nothing away from what they are drawn from.
    swaps = round(budget * choosing.SWAPPED_SHARE) if queue == "implications" else 0
    known_swaps = (picker.stored.get("implication_id", pd.Series()) == SWAPPED).sum()
    picker.fill(choosing.swapped(items), min(swaps, len(items) // 4 - known_swaps))
    picker.fill(choosing.at_random(items), round(budget * choosing.RANDOM_SHARE))
    picker.fill(choosing.by_doubt(items), budget)
    if all(post_id != owner_id for post_id, _, owner_id in picker.chosen):
        picker.chosen, picker.sizes = {}, {}  # swapped pairs alone would check nothing

    overhead = len(prompt.instructions.encode())
    return Estimate(
        endpoint.host,
        endpoint.model,
        queue,
        posts=len(picker.chosen),
        requests=len(picker.sizes),
        tokens_in=sum(overhead + size for size in picker.sizes.values()) // BYTES_A_TOKEN,
        tokens_out=len(picker.sizes) * TOKENS_AN_ANSWER,
        judged_before=len(picker.stored),
        unexplained=prompt.unexplained,
        prompt=prompt.digest,
        question=dataset.question,
        cases=[list(case) for case in picker.chosen],
    )


class _Picker:
    """It reads only as many texts as it takes to fill the budget."""

    def __init__(self, dataset: Dataset, prompt: Prompt, model: str) -> None:
        self.dataset, self.prompt, self.model = dataset, prompt, model
        self.chosen: dict[tuple[int, ...], None] = {}
        self.sizes: dict[str, int] = {}  # of the messages to send, by key
        every = opinions.read(dataset, opinions.live(dataset))
        own = (one.rows for one in every if (one.name, one.subject) == (model, prompt.subject))
        self.stored = next(own, pd.DataFrame())

    def fill(self, order: pd.DataFrame, total: int) -> None:
        step = max(LEAST_READ, total)
        for start in range(0, len(order), step):
            if len(self.chosen) >= total:
                return
            some = cases.worded(self.dataset, order[start : start + step], self.prompt, self.model)
            cached = judgements.read(self.dataset.workspace, some.key)
            some = some.drop(self._stored(cases.rows(some, cached, self.prompt.subject)))
            for *case, key, message in some[[*choosing.CASE, "key", "message"]].to_numpy().tolist():
                if len(self.chosen) < total and cached.get(key) != REFUSAL:
                    self.chosen[tuple(case)] = None
                    if key not in cached:
                        self.sizes[key] = len(message.encode())

    def _stored(self, rows: pd.DataFrame) -> list[int]:
        """Those that the opinion has as they are. Others are of another prompt, or of a job that
        was stopped or undone."""
        if rows.empty or not set(rows) <= set(self.stored):
            return []
        return rows.reset_index().merge(self.stored, on=list(rows))["index"].tolist()


def _open_items(dataset: Dataset, queue: str) -> pd.DataFrame:
    review = reviews(dataset, current_run(dataset))[queue]
    if review.scored:
        return review.open_items(past_flags=True)
    if queue == "implications" and datasets.implication_count(dataset):
        raise RelookError("The last scan met no implications.", SCAN_AGAIN)
    raise RelookError(f"There is nothing to judge. {review.queue.when_empty}")


def _rounded(tokens: int) -> int:
    return int(float(f"{tokens:.2g}"))
