"""What an import must ask before it touches the labels and votes that a dataset has."""

import pandas as pd

from relook.core.errors import Cure, RelookError, counted, listed


class UnclearTallies(RelookError):
    """The user has to say what unnamed votes do to the stored ones."""


class UnclearQuestion(RelookError):
    """The user has to say which question a column answers."""


def unclear_question(assumed: dict[str, str], replaced: int) -> UnclearQuestion:
    (source, question), *_ = assumed.items()
    return UnclearQuestion(
        f"The answers under {listed([source])} would replace {counted(replaced, 'stored vote')} "
        f"on the question {question!r}, though they may be about something else.",
        Cure("If they are, name their question", "question", "NAME"),
        Cure("confirm that they answer this one", "question", question),
    )


def new_labels_refusal(places: dict[str, str]) -> RelookError:
    """`places` says where each new label first occurs."""
    (label, place), *others = places.items()
    more = f" So is {listed(name for name, _ in others)}." if others else ""
    return RelookError(
        f"{place} has the label {label!r}, which is new to the dataset.{more}",
        Cure("Mend the file, or rename the label", "map", f"{label}=LABEL"),
        Cure("If it is meant, allow it", "new-labels"),
    )


def refuse_unclear_tallies(stored: pd.DataFrame, new: pd.DataFrame, keys: pd.Series) -> None:
    """Unnamed votes may be more voters or the same ones again. It is clear only where a tally has
    kept all its votes, as a growing one does, or where one label follows one label."""
    old, fresh = (v[v.annotator == ""].value_counts(["post_id", "label"]) for v in (stored, new))
    tallies = pd.DataFrame({"old": old, "new": fresh}).fillna(0).astype(int)
    posts = tallies.assign(lost=tallies.new < tallies.old).groupby("post_id").sum()
    unclear = posts.index[(posts.lost > 0) & (posts.new > 0) & (posts.old + posts.new > 2)]
    if len(unclear):
        first = tallies.loc[unclear[0]]
        held, given = (
            ", ".join(f"{n} for {label}" for label, n in first[c].items()) for c in first
        )
        raise UnclearTallies(
            f"Unnamed votes differ from the stored ones on {counted(len(unclear), 'post')}. Post "
            f"{keys[unclear[0]]!r} has {held}, and the file gives it {given}.",
            Cure("If these are further voters, add them", "unnamed-votes", "add"),
            Cure("If they are the same ones, replace the stored votes", "unnamed-votes", "replace"),
        )
