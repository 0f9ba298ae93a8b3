"""From opened files to one corpus, with every row accounted for."""

import re

import pandas as pd

from relook.core import spreadsheets
from relook.core.dataset.corpus import Corpus, Existing, found_in
from relook.core.dataset.labels import one_spelling
from relook.core.errors import Cure, RelookError, listed
from relook.core.importing import across_files, guards, identity, remembering, summary
from relook.core.importing.joined_sheets import JoinedSheets
from relook.core.importing.merging import VOTE, refuse_merging
from relook.core.importing.opening import Opened, settle
from relook.core.importing.options import Options
from relook.core.importing.report import Report

# What Relook wrote into a file is out of date when that comes back, and no column of the user's.
EXPORTED = (
    r"(original|first|majority|current)_label|tied|status|reviewer|note|(votes|share)_.+|request"
    r"|changed_by|implication_changes|original_implications|implications_to_check|current_votes"
    r"|sent_by"
)
OF_A_QUESTION = r"(_(original|tied|status|(votes|share)_.+))?"


def assemble(opened: list[Opened], own: Options, existing: Existing) -> tuple[Corpus, Report]:
    options, report = remembering.remembered(own, opened, existing), Report()
    if kept := str(remembering.added(own, options)):
        report.remarks.append(f"Read like the dataset's earlier files, with {kept}.")
    sheets = settle(opened, options, existing, report)
    joined = JoinedSheets.of(sheets, options, report, existing, own)
    report.reading = remembering.reading_with_questions(opened, options, own, joined, existing)
    if joined.votes.empty:
        guards.refuse_unread_answers(sheets, options)
    _drop_exported(joined, existing)
    _match_guarded_ids(joined, existing)
    content = identity.content_keys(joined.rows)
    parallel = across_files.are_parallel(joined, content)
    across_files.name_annotators(joined, content, parallel, options, existing)
    if "split" not in options.columns:
        across_files.take_splits_from_names(joined)
    joined.votes["annotator"] = one_spelling(
        joined.votes.annotator, existing.annotators, numbers=False
    )
    first_labels = joined.votes.label[~joined.votes.index.duplicated()]
    joined.rows["key"] = identity.post_keys(joined.rows, content, first_labels, parallel)
    joined.rows["key"] = identity.follow_splits(joined.rows, content, existing.texts.index)
    _settle_texts(joined, existing)

    posts, votes = _distinct_posts(joined), _distinct_votes(joined, options)
    implications = _with_keys(joined, joined.implications).drop_duplicates(["key", "text"])
    of_posts, of_votes = _metadata(joined, posts, votes)
    report.posts, report.votes, report.implications = len(posts), len(votes), len(implications)
    summary.add(joined, votes, own, existing)
    corpus = Corpus(
        posts[["key", "text", "context", "split", "has_text"]].assign(metadata=of_posts),
        votes[["key", "annotator", "label"]].assign(
            metadata=of_votes, question=votes.question.array
        ),
        implications[["key", "text", "target", "author"]],
        [question for question in joined.questions if question.name in report.questions],
    )
    return corpus, report


def _drop_exported(joined: JoinedSheets, existing: Existing) -> None:
    if not spreadsheets.OWN_COLUMNS.isdisjoint(joined.extra):
        names = dict.fromkeys(one.name for one in [*existing.questions, *joined.questions])
        ours = [re.escape(name) + OF_A_QUESTION for name in ("label", *names) if len(names) > 1]
        ours += [f"(imported_)*({EXPORTED})(_in_relook)*"] * bool(len(existing.texts))
        joined.extra = joined.extra.drop(columns=joined.extra.filter(regex=f"^({'|'.join(ours)})$"))


def _match_guarded_ids(joined: JoinedSheets, existing: Existing) -> None:
    """An id can keep its apostrophe, as when a CSV export is edited and saved as a workbook."""
    ids, known = joined.rows.id, existing.texts.index
    if len(quoted := ids[ids.str.startswith("'")]):
        plain = spreadsheets.without_guard(quoted)
        meant = plain[found_in(plain, known) & ~found_in(quoted, known)]
        joined.rows.loc[meant.index, "id"] = meant


def _settle_texts(joined: JoinedSheets, existing: Existing) -> None:
    """Give each row its post's first text, and leave out the rows that have none."""
    rows = joined.rows
    written = rows[rows.text.str.strip() != ""]
    first = pd.concat([existing.texts, written.drop_duplicates("key").set_index("key").text])
    kept = rows.key.map(first[~first.index.duplicated()]).astype("str")
    differing = written.join(kept.rename("kept")).loc[lambda row: row.text != row.kept]
    for row in differing[differing.id != ""].drop_duplicates(["key", "text"]).itertuples():
        if not identity.is_same_text(row.kept, row.text):
            raise RelookError(
                f"{joined.sheets[row.file].place(row.Index)} gives the id {row.key!r} the text "
                f"{listed([row.text])}, but that id already has {listed([row.kept])}.",
                Cure("Give different posts different ids, or choose another column", "id", "COL"),
                Cure("match posts by their text", "id", "none"),
            )
    guards.refuse_unjoined(joined.sheets, rows, kept.notna())
    joined.note(differing.index, "the post's first text is kept, and this one differs slightly")
    joined.note(rows.index[kept.isna()], "left out, as there is no text")
    joined.rows = rows.assign(text=kept, has_text=found_in(rows.key, written.key))[kept.notna()]


def _distinct_posts(joined: JoinedSheets) -> pd.DataFrame:
    rows = joined.rows
    posts = rows.drop_duplicates("key")
    for name in ("context", "split"):
        given = rows[rows[name] != ""]
        first = given.drop_duplicates("key").set_index("key")[name]
        posts[name] = posts.key.map(first).astype("str").fillna("")
        changed = given.index[given[name] != given.key.map(first).astype("str")]
        joined.note(changed, f"the post's first {name} is kept, and this one differs")
    return posts


def _distinct_votes(joined: JoinedSheets, options: Options) -> pd.DataFrame:
    votes = _with_keys(joined, joined.votes)
    if not options.merge_repeats:
        refuse_merging(joined.sheets, votes, joined.rows.file)
    named = (votes.annotator != "").to_numpy()
    repeat = named & votes.duplicated(VOTE, keep="last").to_numpy()
    same = votes.duplicated([*VOTE, "label"], keep="last").to_numpy()
    if not named.all():
        # A post that recurs once for each implication, or in a second file, has no new votes.
        implied = joined.implications.text[~joined.implications.index.duplicated()]
        again = votes.assign(implied=implied.reindex(votes.index, fill_value=""))
        nth = again.groupby([*VOTE, "label", "file", "implied"]).cumcount()
        copy = again.assign(nth=nth).duplicated([*VOTE, "label", "nth"]).to_numpy()
        repeat, same = repeat | (copy & ~named), same | ~named
    joined.note(votes.index[repeat & same], "merged, as the same vote is in another row")
    joined.note(votes.index[repeat & ~same], "replaced by the annotator's later vote on the post")
    return votes[~repeat]


def _with_keys(joined: JoinedSheets, frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(key=joined.rows.key.reindex(frame.index)).dropna(subset="key")


def _metadata(
    joined: JoinedSheets, posts: pd.DataFrame, votes: pd.DataFrame
) -> tuple[list[str], list[str]]:
    """A column is the post's where it is constant within posts, and otherwise the vote's."""
    extra = firsts = joined.extra.loc[joined.rows.index]
    if extra.size:
        firsts = extra.groupby(pd.factorize(joined.rows.key)[0]).transform("first")
    constant = (extra.eq(firsts) | extra.isna()).all().to_numpy(bool)
    return _as_json(firsts.loc[posts.index, constant]), _as_json(extra.loc[votes.index, ~constant])


def _as_json(cells: pd.DataFrame) -> list[str]:
    if cells.empty:
        return [""] * len(cells)
    lines = cells.fillna("").to_json(orient="records", lines=True, force_ascii=False)
    return lines.split("\n")[:-1]
