"""A post's context, split and the user's own columns. Of each, the latest value counts."""

import json

import pandas as pd

FIELDS = ["context", "split", "metadata"]


def updated(posts: pd.DataFrame, fields: pd.DataFrame) -> pd.DataFrame:
    """The posts with what later batches said of them. An empty cell says nothing."""
    if fields.empty:
        return posts
    first = posts.loc[posts.index.isin(fields.post_id), FIELDS]
    cells, posts = pd.concat([first, fields.set_index("post_id")[FIELDS]]), posts.copy()
    for name in FIELDS:
        given = cells[name][cells[name] != ""]
        latest = merged(given) if name == "metadata" else given[~given.index.duplicated("last")]
        posts.loc[latest.index, name] = latest
    return posts


def merged(cells: pd.Series) -> pd.Series:
    """One JSON object for each index value, from all of its objects, oldest first."""
    cells = cells[~cells.reset_index().duplicated(keep="last").to_numpy()]
    several = cells.index.duplicated(keep=False)
    objects: dict[int, dict[str, str]] = {}
    for owner, cell in cells[several].items():
        known = objects.setdefault(owner, {})
        known |= {name: value or known.get(name, "") for name, value in json.loads(cell).items()}
    joined = {owner: json.dumps(known, ensure_ascii=False) for owner, known in objects.items()}
    return pd.concat([cells[~several], pd.Series(joined, dtype="str")]) if joined else cells


def metadata_table(cells: pd.Series) -> pd.DataFrame:
    """The user's own columns, from a JSON object for each row. Equal objects are read once."""
    codes, distinct = pd.factorize(cells)
    records = json.loads(f"[{','.join(cell or '{}' for cell in distinct.tolist())}]")
    table = pd.DataFrame(records, range(len(records)), dtype="str").fillna("")
    return table.iloc[codes].reset_index(drop=True)


def with_context(posts: pd.DataFrame) -> pd.Series:
    """The post comes first, so that its words keep their places."""
    return posts.text.mask(posts.context != "", posts.text + "\n> " + posts.context)
