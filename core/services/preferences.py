"""What each user wants to be spared: blurring, masked words and reminders of a break."""

from dataclasses import replace
from typing import Any

from relook.core.services.users import User, for_everyone
from relook.core.store import datasets, reviewers
from relook.core.store.reviewers import Preferences


@for_everyone
def read(user: User) -> Preferences | None:
    return reviewers.preferences(user.workspace, user.name)


@for_everyone
def change(user: User, signed_in: bool, **changes: Any) -> Preferences:
    """A name that the user has typed is checked, and one from a sign-in is taken as it is."""
    name = user.name if signed_in else datasets.checked_name(user.name, "A reviewer's")
    chosen = replace(read(user) or Preferences(), **changes)
    reviewers.save_preferences(user.workspace, name, chosen)
    return chosen


@for_everyone
def carry_over(user: User, new_name: str) -> None:
    """Whatever the user was spared under their name, they are spared under the new one too."""
    renamed, own = replace(user, name=new_name), read(user) or Preferences()
    known = read(renamed) or own
    lines = dict.fromkeys([*known.masked_words.splitlines(), *own.masked_words.splitlines()])
    both = {"blur": own.blur or known.blur, "masked_words": "\n".join(lines)}
    change(renamed, False, break_minutes=known.break_minutes, **both)
