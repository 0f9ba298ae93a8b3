"""What a lead chooses about a round."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

from relook.core.errors import RelookError

MOST_VOTES = 100_000


@dataclass(frozen=True)
class Settings:
    budget: int
    control: float = 0.1  # the share of the budget that goes to random posts
    most_votes: int | None = None  # that a post may end up with
    rewrites: int = 0  # flagged implications to have written anew, beside those that were sent
    blind: bool = True
    columns: Sequence[str] = ()  # of the user's own, to go out with each post
    seed: int = 0

    def __post_init__(self) -> None:
        ranges = {"budget": (1, MOST_VOTES), "rewrites": (0, MOST_VOTES), "seed": (0, 2**32)}
        ranges |= {"most_votes": (2, 100)} if self.most_votes is not None else {}
        for name, (low, high) in ranges.items():
            value = getattr(self, name)
            if not (isinstance(value, Integral) and low <= int(value) <= high):
                raise RelookError(
                    f"The {name.replace('_', ' ')} must be a whole number from {low} to {high:,}."
                )
            object.__setattr__(self, name, int(value))
        if not 0 <= self.control <= 0.5:
            raise RelookError("`control` is a share of the budget, from 0 to 0.5.")
