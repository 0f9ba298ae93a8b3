"""From opened files to one corpus, with every row accounted for."""

import pandas as pd

from relook.core import spreadsheets
from relook.core.corpus import Corpus, Existing, found_in
from relook.core.errors import RelookError, listed
from relook.core.importing import across_files, identity, limits
from relook.core.importing.labels import mapped, one_spelling
from relook.core.importing.opening import Opened, settle
from relook.core.importing.options import Options
from relook.core.importing.pile import Pile
from relook.core.importing.report import Report


def assemble(opened: list[Opened], options: Options, existing: Existing) -> tuple[Corpus, Report]:
    report = Report()
    pile = Pile.of(settle(opened, options, len(existing.texts) > 0, report), options, report)
    _tidy_labels(pile, options, existing)
    _match_guarded_ids(pile, existing)
    content = identity.content_keys(pile.rows)
    parallel = across_files.are_parallel(pile, content)
    across_files.name_annotators(pile, content, parallel, options, existing)
    if "split" not in options.columns:
        across_files.take_splits_from_names(pile)
    pile.votes["annotator"] = one_spelling(pile.votes.annotator, existing.annotators, numbers=False)
    first_labels = pile.votes.label[~pile.votes.index.duplicated()]
    pile.rows["key"] = identity.post_keys(pile.rows, content, first_labels, parallel)
    _settle_texts(pile, existing)

    posts, votes = _distinct_posts(pile), _distinct_votes(pile)
    implications = _with_keys(pile, pile.implications).drop_duplicates(["key", "text"])
    of_posts, of_votes = _metadata(pile, posts, votes)
    report.posts, report.votes, report.implications = len(posts), len(votes), len(implications)
    report.labels = votes.label.value_counts().sort_index().to_dict()
    corpus = Corpus(
        posts[["key", "text", "context", "split"]].assign(metadata=of_posts),
        votes[["key", "annotator", "label"]].assign(metadata=of_votes),
        implications[["key", "text", "target", "author"]],
    )
    return corpus, report


def _tidy_labels(pile: Pile, options: Options, existing: Existing) -> None:
    votes = pile.votes
    votes["label"] = one_spelling(votes.label, existing.labels)
    limits.check_labels({*existing.labels, *votes.label.unique()})
    if existing.labels and (new := sorted(set(votes.label.unique()) - set(existing.labels))):
        pile.report.remarks.append(f"Labels new to the dataset: {listed(new)}.")
    seen = {*votes.raw.unique(), *(v for s in pile.sheets for v in s.layout_mapping.values())}
    for rule, result in options.mapping.items():
        if result and all(mapped(value, {rule: result}) is None for value in seen):
            pile.report.remarks.append(f"No label matched the rule {rule}={result}.")


def _match_guarded_ids(pile: Pile, existing: Existing) -> None:
    """An id can keep its apostrophe, as when a CSV export is edited and saved as a workbook."""
    ids, known = pile.rows.id, existing.texts.index
    if len(quoted := ids[ids.str.startswith("'")]):
        plain = spreadsheets.without_guard(quoted)
        meant = plain[found_in(plain, known) & ~found_in(quoted, known)]
        pile.rows.loc[meant.index, "id"] = meant


def _settle_texts(pile: Pile, existing: Existing) -> None:
    """Give each row its post's first text, and leave out the rows that have none."""
    rows = pile.rows
    written = rows[rows.text.str.strip() != ""]
    first = pd.concat([existing.texts, written.drop_duplicates("key").set_index("key").text])
    kept = rows.key.map(first[~first.index.duplicated()]).astype("str")
    differing = written.join(kept.rename("kept")).loc[lambda row: row.text != row.kept]
    for row in differing[differing.id != ""].drop_duplicates(["key", "text"]).itertuples():
        if not identity.is_same_text(row.kept, row.text):
            raise RelookError(
                f"{pile.sheets[row.file].place(row.Index)} gives the id {row.key!r} the text "
                f"{listed([row.text])}, but that id already has {listed([row.kept])}. Give "
                "different posts different ids, choose another column with --id, or match "
                "posts by their text with --id none."
            )
    pile.note(differing.index, "the post's first text is kept, and this one differs slightly")
    pile.note(rows.index[kept.isna()], "left out, as there is no text")
    pile.rows = rows.assign(text=kept)[kept.notna()]
    if pile.rows.empty:
        raise RelookError(
            "No row has a text, or the id of a post that the dataset has. "
            "Choose the column of posts with --text COL."
        )


def _distinct_posts(pile: Pile) -> pd.DataFrame:
    rows = pile.rows
    posts = rows.drop_duplicates("key")
    for name in ("context", "split"):
        given = rows[rows[name] != ""]
        first = given.drop_duplicates("key").set_index("key")[name]
        posts[name] = posts.key.map(first).astype("str").fillna("")
        changed = given.index[given[name] != given.key.map(first).astype("str")]
        pile.note(changed, f"the post's first {name} is kept, and this one differs")
    return posts


def _distinct_votes(pile: Pile) -> pd.DataFrame:
    votes = _with_keys(pile, pile.votes)
    named = (votes.annotator != "").to_numpy()
    repeat = named & votes.duplicated(["key", "annotator"], keep="last").to_numpy()
    same = votes.duplicated(["key", "annotator", "label"], keep="last").to_numpy()
    if not named.all():
        # A post that recurs once for each implication, or in a second file, has no new votes.
        implied = pile.implications.text[~pile.implications.index.duplicated()]
        again = votes.assign(implied=implied.reindex(votes.index, fill_value=""))
        nth = again.groupby(["key", "annotator", "label", "file", "implied"]).cumcount()
        copy = again.assign(nth=nth).duplicated(["key", "annotator", "label", "nth"]).to_numpy()
        repeat, same = repeat | (copy & ~named), same | ~named
    pile.note(votes.index[repeat & same], "merged, as the same vote is in another row")
    pile.note(votes.index[repeat & ~same], "replaced by the annotator's later vote on the post")
    return votes[~repeat]


def _with_keys(pile: Pile, frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(key=pile.rows.key.reindex(frame.index)).dropna(subset="key")


def _metadata(pile: Pile, posts: pd.DataFrame, votes: pd.DataFrame) -> tuple[list[str], list[str]]:
    """A column is the post's where it is constant within posts, and otherwise the vote's."""
    extra = firsts = pile.extra.loc[pile.rows.index]
    if extra.size:
        firsts = extra.groupby(pd.factorize(pile.rows.key)[0]).transform("first")
    constant = (extra.eq(firsts) | extra.isna()).all().to_numpy(bool)
    return _as_json(firsts.loc[posts.index, constant]), _as_json(extra.loc[votes.index, ~constant])


def _as_json(cells: pd.DataFrame) -> list[str]:
    if cells.empty:
        return [""] * len(cells)
    lines = cells.fillna("").to_json(orient="records", lines=True, force_ascii=False)
    return lines.split("\n")[:-1]
