"""Posts and clusters with their scores."""

from relook.api.arguments import by_name, find, user
from relook.core.services import browsing

scores = by_name(browsing.scores)
search = by_name(browsing.search)
clusters = by_name(browsing.cluster_table)


def name_cluster(dataset: str, cluster: int, name: str) -> None:
    """After a later scan, the name goes to the cluster that holds this one's anchor."""
    browsing.name_cluster(user(), find(dataset), cluster, name, None)
