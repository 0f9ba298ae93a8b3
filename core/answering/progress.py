"""How far a shared round has come, and each person in it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from relook.core.answering.tally import Tally
from relook.core.dataset.ratings import positions_of
from relook.core.dataset.round_settings import Role
from relook.core.errors import counted
from relook.core.review.current_labels import current_labels
from relook.core.review.log import in_utc


@dataclass(frozen=True)
class Progress:
    """people: person, answered, waiting, checks, checks_passed, last_answer, known_as, set_aside

    Nobody's skips are in it.
    """

    people: pd.DataFrame
    posts: int
    finished: int
    votes: int
    saved: int
    uncounted: int  # answers that have yet to join the dataset
    stranded: int  # posts that want a vote, and are new to nobody who has answered

    def __str__(self) -> str:
        words = (
            f"{self.finished:,} of {counted(self.posts, 'post')} are finished, with "
            f"{counted(self.votes, 'answer')}."
        )
        if self.saved:
            words += f" Stopping early has saved {counted(self.saved, 'vote')}."
        if self.stranded:
            words += f" Somebody new is needed for {counted(self.stranded, 'post')}."
        return words


def progress(tally: Tally) -> Progress:
    round_, log = tally.round, tally.log
    is_item = ~tally.items.role.isin([Role.RESERVE, Role.CHECK])
    wanted = tally.items.index[(tally.asking > 0) & (not round_.closed)]
    names = pd.concat([log.entries.person, log.hands.person, log.people.person], ignore_index=True)
    names = names.set_axis(tally.voters(names)).loc[lambda own: ~own.index.duplicated()]
    open_to = {
        who: wanted.intersection(tally.new_to(name))
        for who, name in names.items()
        if who not in tally.set_aside
    }
    answers = tally.answers
    checks = answers[answers.is_check]
    counts = {
        "answered": answers.voter[~answers.is_check].value_counts(),
        "waiting": pd.Series({who: len(own) for who, own in open_to.items()}, dtype="int64"),
        "checks": checks.voter.value_counts(),
        "checks_passed": checks.voter[_passed(tally, checks)].value_counts(),
    }
    people = pd.DataFrame(
        {
            "person": names,
            **{name: own.reindex(names.index, fill_value=0) for name, own in counts.items()},
            "last_answer": in_utc(answers.groupby("voter").created_at.max()),
            "known_as": names.map(lambda name: tally.known_as.get(name.casefold(), "")),
            "set_aside": pd.Series(names.index.isin(tally.set_aside), names.index, "int64"),
        },
        names.index,
    )
    # Somebody who only opened the link, such as the lead, may never answer.
    working = open_to.keys() & set(answers.voter)
    reachable = {post_id for who in working for post_id in open_to[who]}
    return Progress(
        people.sort_index().reset_index(drop=True),
        int(is_item.sum()),
        int((is_item & (tally.asking == 0)).sum()),
        int(tally.answered.sum()),
        int(tally.spared.sum()),
        len(tally.uncounted),
        len(wanted) - len(reachable) if working else 0,
    )


def _passed(tally: Tally, checks: pd.DataFrame) -> np.ndarray:
    """Whether each answer is the label that its post has now. On a scale, near enough will do."""
    dataset, passed = tally.round.dataset, np.ones(len(checks), bool)
    given = checks.answers.map(lambda own: own.get(str(dataset.question.id), "")).astype("str")
    for part in dataset.each_option() if len(checks) else ():
        now = current_labels(part)
        places = positions_of(part.question.seen(given), now.labels, now.values)
        passed &= abs(places - now.posts.position[checks.post_id].to_numpy()) < 1
    return passed
