"""The votes that a round still waits for, by post and by person."""

import pandas as pd

from relook.core.store.rounds import Round


def by_post(round_: Round) -> pd.DataFrame:
    """The posts that are short of votes."""
    items, votes = round_.items[round_.owed > 0], _votes(round_)
    voters = votes[votes.post_id.isin(items.index)].groupby("post_id").name.agg("; ".join)
    columns = {"post_id": items.key, "votes_wanted": items.wanted, "votes": items.votes}
    columns |= {"owed": round_.owed[items.index], "answered_by": voters.reindex(items.index)}
    return pd.DataFrame(columns).fillna({"answered_by": ""}).reset_index(drop=True)


def by_annotator(round_: Round) -> pd.DataFrame:
    """Each who has sent anything. They owe the posts that are short, and have no vote of theirs."""
    votes, names = _votes(round_), sorted(round_.names)
    is_short = round_.owed > 0
    answered, given = (
        own.name.value_counts().reindex(names, fill_value=0).to_numpy()
        for own in (votes, votes[votes.post_id.isin(is_short.index[is_short])])
    )
    return pd.DataFrame({"annotator": names, "answered": answered, "owed": is_short.sum() - given})


def _votes(round_: Round) -> pd.DataFrame:
    votes = round_.answers[round_.answers.label != ""].drop_duplicates(["post_id", "annotator"])
    return votes.assign(name=votes.annotator.map(round_.names))
