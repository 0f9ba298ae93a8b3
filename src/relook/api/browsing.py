"""Posts and clusters with their scores."""

from relook.api.arguments import ask, by_option, user
from relook.core.services import browsing

scores = by_option(browsing.scores)
search = by_option(browsing.search)
clusters = by_option(browsing.cluster_table)


def name_cluster(dataset: str, cluster: int, name: str, *, question: str | None = None) -> None:
    """After a later scan, the name goes to the cluster that holds this one's anchor."""
    browsing.name_cluster(user(), ask(dataset, question).one_part(), cluster, name, None)
