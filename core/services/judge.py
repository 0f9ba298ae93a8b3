"""Asking a language model for a second opinion: the estimate first, and then a job of just that."""

from relook.core.choices import JUDGE_BUDGET, JUDGE_PARALLEL, JUDGE_TIMEOUT
from relook.core.errors import Cure, RelookError
from relook.core.experiments.job_settings import ranking_steps
from relook.core.judge import endpoint, planning
from relook.core.judge.planning import Estimate
from relook.core.services.users import User, for_leads
from relook.core.store import runs
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Kind

MOST_PARALLEL = 64
LONGEST_TIMEOUT = 3600


@for_leads
def server(user: User) -> str:
    """The model and its host. If none is set up, the error says how to."""
    return str(endpoint.from_environment())


@for_leads
def estimate(
    user: User, dataset: Dataset, queue: str = "errors", budget: int = JUDGE_BUDGET
) -> Estimate:
    """The host, the posts and about how many tokens. It sends nothing."""
    return planning.estimate(dataset, endpoint.from_environment(), queue, budget)


@for_leads
def plan(
    user: User,
    dataset: Dataset,
    seen: Estimate,
    parallel: int = JUDGE_PARALLEL,
    timeout: float = JUDGE_TIMEOUT,
) -> int:
    """The job sends only what the estimate counted, and only to the server that it named."""
    if not seen.posts:
        raise RelookError(str(seen))
    if parallel not in range(1, MOST_PARALLEL + 1):
        cause = f"From 1 to {MOST_PARALLEL} requests can be under way at once."
        raise RelookError(cause, Cure("Choose another number", "parallel", "N"))
    if not 0 < timeout <= LONGEST_TIMEOUT:
        cause = f"A time-out is more than 0 and at most {LONGEST_TIMEOUT:,} seconds."
        raise RelookError(cause, Cure("Choose another", "timeout", "SECONDS"))
    settings = {name: getattr(seen, name) for name in ("host", "model", "queue", "prompt", "cases")}
    settings |= {"parallel": int(parallel), "timeout": float(timeout), "author": user.name}
    steps = [
        (Kind.JUDGE, settings | dataset.about(seen.question).setting),
        *ranking_steps(dataset),
    ]
    return runs.create_job(user.workspace, dataset.id, steps)
