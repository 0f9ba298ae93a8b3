"""A language model's second opinion, and the guideline that it and the reviewers follow."""

from relook.api import models
from relook.api.arguments import ask, find, user
from relook.core.choices import JUDGE_BUDGET, JUDGE_PARALLEL, JUDGE_TIMEOUT
from relook.core.errors import RelookError
from relook.core.judge.planning import Estimate
from relook.core.services import guidelines
from relook.core.services import judge as services
from relook.jobs.supervisor import Watcher


def judge_estimate(
    dataset: str, queue: str = "errors", *, budget: int = JUDGE_BUDGET, question: str | None = None
) -> Estimate:
    """The host, model, posts, requests and tokens that `judge` would take. Sends nothing."""
    return services.estimate(user(), ask(dataset, question), queue, budget)


def judge(
    dataset: str,
    queue: str = "errors",
    *,
    budget: int = JUDGE_BUDGET,
    question: str | None = None,
    parallel: int = JUDGE_PARALLEL,
    timeout: float = JUDGE_TIMEOUT,
    background: bool = False,
    watch: Watcher | None = None,
) -> int | None:
    """Send posts to the model that the environment names, store its opinion, and rank again.

    Returns the job's id, or None if nothing is left to judge.
    """
    seen = judge_estimate(dataset, queue, budget=budget, question=question)
    return start(dataset, seen, parallel, timeout, background, watch) if seen.posts else None


def start(
    dataset: str,
    seen: Estimate,
    parallel: int,
    timeout: float,
    background: bool,
    watch: Watcher | None = None,
) -> int:
    job_id = services.plan(user(), find(dataset), seen, parallel, timeout)
    return models.start(job_id, background, watch)


def guideline(dataset: str) -> str:
    """What reviewers and a judge are told that the labels mean. Empty if there is none."""
    return guidelines.read(user(), find(dataset))


def set_guideline(dataset: str, text: str, *, replacing: str = "") -> None:
    """To change one, give the text that you read as `replacing`, so that no other edit is lost."""
    try:
        guidelines.change(user(), find(dataset), text, replacing)
    except guidelines.GuidelineChanged as error:
        cure = "Read it with `relook.guideline`, and give that text as `replacing`."
        raise RelookError(f"{error} {cure}") from None
