"""Who gave a round's answers: someone new, or someone whom it or the dataset knows."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

import pandas as pd

from relook.core.choices import Namesakes
from relook.core.errors import Cure, RelookError, listed
from relook.core.review.current_labels import current_labels
from relook.core.store import datasets
from relook.core.store.datasets import Dataset
from relook.core.store.rounds import Round

# What a browser, a file manager or Relook itself adds to a name.
ADDED = re.compile(r"\((round )?\d+\)|(?<![^\W_])(v\d+|copy( of)?)(?![^\W_])")
MOST_WORDS = 12


class SamePerson(RelookError):
    """Only the lead can tell. `pairs` holds, by a name in the files, who that may be."""

    def __init__(self, pairs: dict[str, str]) -> None:
        name, known = next(iter(pairs.items()))
        more = f" The same goes for {listed([*pairs][1:], 5)}." * (len(pairs) > 1)
        super().__init__(
            f"Is {name!r} the same person as the {known!r} who has votes on this round's "
            f"posts already?{more} One person must not count twice.",
            Cure("If so, say so", "same-as", repr(f"{name}={known}")),
            Cure("for every such name", "namesakes", Namesakes.SAME),
            Cure("If they are different people, say so", "namesakes", Namesakes.DIFFERENT),
        )
        self.pairs = pairs


def annotators(
    round_: Round, rows: pd.DataFrame, same_as: Mapping[str, str], namesakes: Namesakes | None
) -> dict[str, str]:
    """By each name that is `given` in the rows, the name on that person's votes.

    A tool's user 1 in this round need not be its user 1 in the last, so a new name gets the round's
    number.
    """
    earlier = dict(zip(round_.history.given, round_.history.annotator, strict=True))
    files = {str(name): set(own) for name, own in rows.groupby("given").file}
    if strangers := set(same_as) - set(files):
        raise RelookError(
            f"No annotator here is named {listed(strangers)}. There is {listed(files)}."
        )
    new = sorted(set(files) - set(earlier), key=lambda name: (len(name), name))
    names = earlier | {name: f"{name} (round {round_.number})" for name in new}
    same_as = _checked(round_, same_as, names)
    if moved := [name for name in same_as if earlier.get(name, same_as[name]) != same_as[name]]:
        raise RelookError(
            f"The votes of {listed(moved)} in this round are stored under another name already.",
            Cure("To change that, first undo the upload that brought them", command="batches"),
        )
    if new and namesakes != Namesakes.DIFFERENT:
        pairs = _namesakes(round_, names, new, files, same_as)
        if pairs and not namesakes:
            raise SamePerson(pairs)
        same_as |= pairs
    # Where `dana (1)` is `dana`, and she is somebody whom the dataset knows.
    onwards = {names[name]: known for name, known in same_as.items()}
    names |= {name: onwards.get(known, known) for name, known in same_as.items()}
    return {name: names[name] for name in files}


def of_dataset(dataset: Dataset) -> set[str]:
    indexes = (current_labels(one).index("voters") for one in dataset.each_part())
    return {who for one in indexes for who in one.annotator.cat.categories} - {""}


def _checked(round_: Round, same_as: Mapping[str, str], names: dict[str, str]) -> dict[str, str]:
    """With each person as their votes name them. Those of the round may go by their files' name."""
    voters = of_dataset(round_.dataset) if same_as else set()
    if unknown := set(same_as.values()) - {*voters, *names, *names.values()}:
        raise RelookError(
            f"The dataset has no annotator {listed(unknown)}. It has {listed(sorted(voters))}."
        )

    def is_in_round(name: str, known: str) -> bool:
        is_copy = name != known and _words(known) in _phrases(_words(name))
        return known in names and (is_copy or known not in voters)

    return {
        name: names[known] if is_in_round(name, known) else known for name, known in same_as.items()
    }


def _namesakes(
    round_: Round,
    names: dict[str, str],
    new: list[str],
    files: dict[str, set[str]],
    same_as: dict[str, str],
) -> dict[str, str]:
    """For each new name that is like another with votes on the round's posts, that other."""
    within = _Names(round_.history.given.unique())
    voters = {
        name
        for question in round_.dataset.questions
        for name in datasets.record(
            round_.dataset.about(question), round_.items.index
        ).votes.annotator.unique()
    }
    outside, pairs = _Names(sorted(voters)), {}
    taken = {*round_.history.annotator, *same_as.values()}
    for name in new:
        if name not in same_as:
            # Two names in one file are two people.
            likely = [
                names[one] for one in within.like(name) if not files[name] & files.get(one, set())
            ]
            likely += [one for one in outside.like(name) if one not in taken]
            if likely:
                pairs[name] = likely[0]
                taken.add(likely[0])
        within.add(name)
    return pairs


class _Names:
    """Two names are alike if one's words are within the other's, as in `dana` and `Dana final`."""

    def __init__(self, names: Iterable[str]) -> None:
        self.by_words, self.by_phrase = defaultdict(list), defaultdict(list)  # type: ignore[var-annotated]
        for name in names:
            self.add(name)

    def add(self, name: str) -> None:
        self.by_words[words := _words(name)].append(name)
        for phrase in _phrases(words):
            self.by_phrase[phrase].append(name)

    def like(self, name: str) -> list[str]:
        """The closest first."""
        words = _words(name)
        shorter = [one for phrase in _phrases(words) for one in self.by_words.get(phrase, ())]
        return shorter + self.by_phrase.get(words, [])


def _words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", ADDED.sub(" ", name.casefold()))[:MOST_WORDS]) or (name,)


def _phrases(words: tuple[str, ...]) -> list[tuple[str, ...]]:
    """All of them, then ever fewer in a row. Numbers alone, as in `round-2-ann`, name nobody."""
    sizes = range(len(words) - 1, 0, -1)
    phrases = (words[at : at + size] for size in sizes for at in range(len(words) - size + 1))
    return [words, *(phrase for phrase in phrases if not "".join(phrase).isdecimal())]
