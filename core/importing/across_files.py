"""What several files are to each other: parts of a dataset, or opinions on the same posts."""

import pandas as pd

from relook.core.dataset.corpus import Existing, found_in
from relook.core.errors import Cure, RelookError, listed
from relook.core.importing.joined_sheets import JoinedSheets
from relook.core.importing.options import Options

COPY_FROM = 20  # shared posts, all labelled alike, before a file counts as a copy of another


def are_parallel(joined: JoinedSheets, content: pd.Series) -> bool:
    """Whether files share an id, or most of some file's texts, without being named as splits."""
    if len(joined.sheets) == 1 or _splits(joined):
        return False
    shared = joined.rows.file.groupby(content).transform("nunique") > 1
    return bool(
        (shared & (joined.rows.id != "")).any()
        or (shared.groupby(joined.rows.file).mean() > 0.5).any()
    )


def name_annotators(
    joined: JoinedSheets, content: pd.Series, parallel: bool, options: Options, existing: Existing
) -> None:
    """Where files label the same posts and name nobody, each file is one annotator's."""
    of_rows = joined.rows[["file"]].assign(content=content).loc[joined.votes.index]
    votes = joined.votes = joined.votes.assign(**of_rows)
    named = votes[votes.annotator != ""]
    one_label = [number for number, sheet in enumerate(joined.sheets) if sheet.columns["label"]]
    lone = votes.file.isin(one_label) & ~votes.file.isin(named.file.unique())
    files = [
        number
        for number, sheet in enumerate(joined.sheets)
        if sheet.is_one_annotators(options) or sheet.stem in existing.annotators
    ]
    if parallel and not files and len(named):
        asked = votes.content + "\n" + votes.question
        return _keep_as_metadata(joined, lone & found_in(asked, asked[votes.annotator != ""]))
    if parallel and _are_different_opinions(votes[lone]):
        files = one_label
    theirs = lone & votes.file.isin(files)
    _name_after_files(joined, theirs)
    if "annotator" not in options.columns:
        _refuse_unnamed_among_named(joined, votes[lone & ~theirs], existing)


def take_splits_from_names(joined: JoinedSheets) -> None:
    """For train.csv beside test.csv. A lone test.csv is simply the dataset."""
    if splits := _splits(joined):
        joined.rows["split"] = joined.rows.file.map(dict(enumerate(splits))).astype("str")
        joined.report.remarks.append("Each post's split is taken from its file's name.")


def _keep_as_metadata(joined: JoinedSheets, summary: pd.Series) -> None:
    """A lone label beside another file's named votes only sums them up."""
    for name, labels in joined.votes.label[summary].groupby(joined.votes.question[summary].array):
        joined.extra[f"given_{name if len(joined.questions) > 1 else 'label'}"] = labels
    joined.note(
        joined.votes.index[summary], "label kept as metadata, as another file has the votes"
    )
    joined.votes = joined.votes[~summary]


def _name_after_files(joined: JoinedSheets, theirs: pd.Series) -> None:
    if not theirs.any():
        return
    votes, stems = joined.votes, [sheet.stem for sheet in joined.sheets]
    if len(set(stems)) < len(stems):
        stems = [f"{sheet.table.title} ({n})" for n, sheet in enumerate(joined.sheets, 1)]
    votes["annotator"] = votes.annotator.mask(theirs, votes.file.map(dict(enumerate(stems))))
    names = listed(votes.annotator[theirs].unique())
    joined.report.remarks.append(f"Each file is taken as one annotator's: {names}.")


def _refuse_unnamed_among_named(
    joined: JoinedSheets, unnamed: pd.DataFrame, existing: Existing
) -> None:
    if not existing.annotators or "" in existing.annotators:
        return
    unnamed = unnamed[unnamed.question.isin([question.name for question in existing.questions])]
    if len(returning := unnamed[found_in(unnamed.content, existing.texts.index)]):
        raise RelookError(
            f"{joined.sheets[returning.file.iloc[0]].table.title} labels posts that already have "
            "votes by named annotators, but names nobody.",
            Cure("Say whose votes these are", "annotator", "COL"),
            Cure("name them after the file", "annotator-per-file"),
            Cure("add them unnamed", "annotator", "none"),
        )


def _splits(joined: JoinedSheets) -> list[str]:
    splits = ["" if sheet.columns["split"] else sheet.split_in_name for sheet in joined.sheets]
    return splits if len(set(splits)) > 1 and all(splits) else []


def _are_different_opinions(votes: pd.DataFrame) -> bool:
    """As opposed to one labelling that was saved twice."""
    votes = votes.assign(content=votes.content + "\n" + votes.question)
    files = votes.groupby("content").file.nunique()
    files_with_label = votes.groupby(["content", "label"]).file.transform("nunique")
    disputed = files_with_label.to_numpy() < votes.content.map(files).to_numpy()
    return 0 < (files > 1).sum() < COPY_FROM or bool(disputed.any())
