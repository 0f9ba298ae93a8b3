"""What a next round would give."""

from contextlib import suppress
from dataclasses import dataclass, replace

from relook.core.errors import RelookError
from relook.core.rounds.planning import plan
from relook.core.store.rounds import Round


@dataclass(frozen=True)
class NextRound:
    """One with the same settings, planned now. It is empty if no votes could change a label."""

    annotators: int = 0
    votes: int = 0
    planned: float = 0  # the corrections that its plan expects
    in_reach: float = 0  # those of them for which there are people who have yet to vote


def next_round(round_: Round, people: int | None = None) -> NextRound:
    """Given a number of `people`, it is planned for them, and they are the round's own."""
    settings = replace(round_.settings, rewrites=0, checks=0)
    if people:
        settings = replace(settings, annotators=people, each=settings.each and people)
    with suppress(RelookError):
        again = plan(round_.dataset, settings)
        # Once a round is closed its posts can be chosen again, but nobody votes on one twice.
        posts = again.likely_posts
        voters = posts.wanted + round_.items.votes.reindex(posts.index, fill_value=0)
        lost = posts.expected[voters > people].sum() if people else 0
        return NextRound(
            people or again.annotators, again.votes, again.expected, again.expected - lost
        )
    return NextRound(people or 0)
