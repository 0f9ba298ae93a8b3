"""Topics, and the guideline's rules for them."""

from collections.abc import Sequence

import pandas as pd

from relook.core.browsing import topics
from relook.core.review.current_labels import current_labels
from relook.core.review.log import in_utc
from relook.core.review.queues import current_run
from relook.core.services.users import User, for_leads, for_reviewers
from relook.core.store import cluster_names, datasets, rules
from relook.core.store.datasets import Dataset

LONGEST = rules.LONGEST
FIGURES = ["name", "size", "contested", "beyond", "low", "high", "flag_rate"]


@for_leads
def table(user: User, dataset: Dataset) -> pd.DataFrame:
    """One row a topic, with its labels and how contested it is beyond what they would give."""
    topics.check(dataset, run := current_run(dataset))
    own = topics.measured(current_labels(dataset), run)
    central = datasets.load(dataset, own.central_id).posts.loc[own.central_id]
    shown = own[[*FIGURES, *own.filter(regex="^posts_"), "phrases"]]
    return shown.assign(central_id=central.key.array, central=central.text.array).reset_index()


@for_reviewers
def pairs(user: User, dataset: Dataset, topic: int) -> pd.DataFrame:
    """A topic's pairs of near-alike posts with different labels, most alike first."""
    topics.check(dataset, run := current_run(dataset), topic)
    found = topics.pairs(current_labels(dataset), run, topic)
    posts = datasets.load(dataset, {*found.post_id, *found.other_id}).posts
    posts = posts[["key", "text", "label"]].rename(columns={"key": "id"})
    both = found.join(posts, on="post_id").join(
        posts.add_prefix("other_"), on="other_id", suffixes=("_row", "")
    )
    return both[[*posts, *posts.add_prefix("other_"), "likeness"]]


@for_leads
def rename(user: User, dataset: Dataset, topic: int, name: str) -> None:
    """It keeps the name through later scans. An empty one brings back the scan's own."""
    topics.check(dataset, current_run(dataset), topic)
    cluster_names.change(dataset, topic, name, of_topics=True)


@for_reviewers
def list_rules(user: User, dataset: Dataset) -> pd.DataFrame:
    """The guideline's rules, each with its topic and the ids of its examples."""
    own = rules.read(dataset)
    post_ids = {one for some in own.examples for one in some}
    keys = datasets.load(dataset, post_ids).posts.key if post_ids else {}
    examples = [[keys[one] for one in some if one in keys] for some in own.examples]
    own = own.assign(examples=pd.Series(examples, own.index, object), time=in_utc(own.created_at))
    return own.rename_axis("rule").reset_index()[
        ["rule", "topic", "text", "examples", "author", "time"]
    ]


@for_leads
def add_rule(
    user: User, dataset: Dataset, topic: int, text: str, examples: Sequence[str] = ()
) -> int:
    """Review shows it beside the topic's posts, with the posts that `examples` gives the ids of."""
    topics.check(dataset, current_run(dataset), topic)
    keys = [examples] if isinstance(examples, str) else list(map(str, examples))
    return rules.add(dataset, topic, text, datasets.post_ids(dataset, keys), user.name)


@for_leads
def remove_rule(user: User, dataset: Dataset, rule: int) -> None:
    rules.remove(dataset, rule)
