"""What a lead chooses about a round, and why a post is in one."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from numbers import Integral
from typing import Any

from relook.core.errors import Cure, RelookError

MOST_VOTES = 100_000
RANGES = {
    "each": ("number of people for each post", 1, 100),
    "budget": ("budget", 1, MOST_VOTES),
    "rewrites": ("number of rewrites", 0, MOST_VOTES),
    "seed": ("seed", 0, 2**32),
    "most_votes": ("most votes", 2, 100),
    "annotators": ("number of annotators", 1, MOST_VOTES),
    "checks": ("number of checks", 0, 1_000),
}
OPTIONAL = ("each", "most_votes", "annotators")


class Role(StrEnum):
    FLAGGED = "flagged"
    CHOSEN = "chosen by the lead"
    SENT = "sent by a reviewer"
    IMPLICATION = "implication"
    CONTROL = "control"
    # These two are not among a round's items. A reserve becomes flagged once votes are saved.
    RESERVE = "reserve"
    CHECK = "check"


MAY_STOP = (Role.FLAGGED, Role.CHOSEN)


@dataclass(frozen=True)
class Settings:
    budget: int
    control: float = 0.1  # the share of the budget that goes to random posts
    most_votes: int | None = None  # that a post may end up with
    rewrites: int = 0  # flagged implications to have written anew, beside those that were sent
    blind: bool = True
    columns: Sequence[str] = ()  # of the user's own, to go out with each post
    seed: int = 0
    annotators: int | None = None  # how many there are, and so the most new votes on a post
    each: int | None = None  # new votes on every post, instead of as many as it needs
    link: bool = False  # it is answered in the dashboard
    stop_early: bool = False  # on a post whose label more votes could not change
    checks: int = 0  # settled posts that each person is asked about, unknown to them

    def __post_init__(self) -> None:
        for name, (words, low, high) in RANGES.items():
            if (value := getattr(self, name)) is None and name in OPTIONAL:
                continue
            if not (isinstance(value, Integral) and low <= int(value) <= high):
                raise RelookError(f"The {words} must be a whole number from {low} to {high:,}.")
            object.__setattr__(self, name, int(value))
        if not 0 <= self.control <= 0.5:
            raise RelookError("`control` is a share of the budget, from 0 to 0.5.")
        if self.each and self.each > (self.annotators or self.each):
            raise RelookError(f"{self.each} people for each post need as many annotators.")
        if self.each and self.most_votes:
            raise RelookError("Give the people for each post or the most votes, but not both.")
        if self.link and not self.blind:
            raise RelookError("A round that is answered in the dashboard is always blind.")
        if (self.checks or self.stop_early) and not self.link:
            raise RelookError(
                "Only a round that is answered in the dashboard can hide checks or stop early.",
                Cure("Ask for one", "link"),
            )

    @classmethod
    def asking(
        cls, budget: int | None, posts: int | None, each: int | None, **choices: Any
    ) -> Settings:
        """For a budget of votes, or for so many `posts` with `each` people apiece.

        In the dashboard a budget stops early unless told not to, as it has next posts to go to.
        """
        if (budget is None) == (posts is None) or (posts is not None and each is None):
            raise RelookError("Give either a budget, or the posts and the people for each.")
        if choices.get("stop_early") is None:
            choices["stop_early"] = bool(choices.get("link")) and each is None
        if posts is not None and each is not None:
            if not (isinstance(posts, Integral) and 1 <= posts * max(each, 1) <= MOST_VOTES):
                raise RelookError(f"A round needs a post, and at most {MOST_VOTES:,} votes.")
            budget = posts * each
        return cls(budget or 0, each=each, **choices)
