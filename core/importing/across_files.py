"""What several files are to each other: parts of a dataset, or opinions on the same posts."""

import pandas as pd

from relook.core.corpus import Existing, found_in
from relook.core.errors import RelookError, listed
from relook.core.importing.options import Options
from relook.core.importing.pile import Pile

COPY_FROM = 20  # shared posts, all labelled alike, before a file counts as a copy of another


def are_parallel(pile: Pile, content: pd.Series) -> bool:
    """Whether files share an id, or most of some file's texts, without being named as splits."""
    if len(pile.sheets) == 1 or _splits(pile):
        return False
    shared = pile.rows.file.groupby(content).transform("nunique") > 1
    return bool(
        (shared & (pile.rows.id != "")).any() or (shared.groupby(pile.rows.file).mean() > 0.5).any()
    )


def name_annotators(
    pile: Pile, content: pd.Series, parallel: bool, options: Options, existing: Existing
) -> None:
    """Where files label the same posts and name nobody, each file is one annotator's."""
    of_rows = pile.rows[["file"]].assign(content=content).loc[pile.votes.index]
    votes = pile.votes = pile.votes.assign(**of_rows)
    named = votes[votes.annotator != ""]
    one_label = [number for number, sheet in enumerate(pile.sheets) if sheet.columns["label"]]
    lone = votes.file.isin(one_label) & ~votes.file.isin(named.file.unique())
    files = [
        number
        for number, sheet in enumerate(pile.sheets)
        if sheet.is_one_annotators(options) or sheet.stem in existing.annotators
    ]
    if parallel and not files and len(named):
        return _keep_as_metadata(pile, lone & found_in(votes.content, named.content))
    if parallel and _are_different_opinions(votes[lone]):
        files = one_label
    theirs = lone & votes.file.isin(files)
    _name_after_files(pile, theirs)
    if "annotator" not in options.columns:
        _refuse_unnamed_among_named(pile, votes[lone & ~theirs], existing)


def take_splits_from_names(pile: Pile) -> None:
    """For train.csv beside test.csv. A lone test.csv is simply the dataset."""
    if splits := _splits(pile):
        pile.rows["split"] = pile.rows.file.map(dict(enumerate(splits))).astype("str")
        pile.report.remarks.append("Each post's split is taken from its file's name.")


def _keep_as_metadata(pile: Pile, summary: pd.Series) -> None:
    """A lone label beside another file's named votes only sums them up."""
    pile.extra["given_label"] = pile.votes.label[summary]
    pile.note(pile.votes.index[summary], "label kept as metadata, as another file has the votes")
    pile.votes = pile.votes[~summary]


def _name_after_files(pile: Pile, theirs: pd.Series) -> None:
    if not theirs.any():
        return
    votes, stems = pile.votes, [sheet.stem for sheet in pile.sheets]
    if len(set(stems)) < len(stems):
        stems = [f"{sheet.table.title} ({n})" for n, sheet in enumerate(pile.sheets, 1)]
    votes["annotator"] = votes.annotator.mask(theirs, votes.file.map(dict(enumerate(stems))))
    names = listed(votes.annotator[theirs].unique())
    pile.report.remarks.append(f"Each file is taken as one annotator's: {names}.")


def _refuse_unnamed_among_named(pile: Pile, unnamed: pd.DataFrame, existing: Existing) -> None:
    if not existing.annotators or "" in existing.annotators:
        return
    if len(returning := unnamed[found_in(unnamed.content, existing.texts.index)]):
        raise RelookError(
            f"{pile.sheets[returning.file.iloc[0]].table.title} labels posts that already have "
            "votes by named annotators, but names nobody. Say whose votes these are with "
            "--annotator COL or --annotator-per-file, or add them unnamed with --annotator none."
        )


def _splits(pile: Pile) -> list[str]:
    splits = ["" if sheet.columns["split"] else sheet.split_in_name for sheet in pile.sheets]
    return splits if len(set(splits)) > 1 and all(splits) else []


def _are_different_opinions(votes: pd.DataFrame) -> bool:
    """As opposed to one labelling that was saved twice."""
    files = votes.groupby("content").file.nunique()
    files_with_label = votes.groupby(["content", "label"]).file.transform("nunique")
    disputed = files_with_label.to_numpy() < votes.content.map(files).to_numpy()
    return 0 < (files > 1).sum() < COPY_FROM or bool(disputed.any())
