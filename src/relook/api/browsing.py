"""Posts, clusters and topics, with their scores and rules."""

from relook.api.arguments import by_name, by_option, by_part
from relook.core.services import browsing
from relook.core.services import topics as topic_services

scores = by_option(browsing.scores)
search = by_option(browsing.search)
clusters = by_option(browsing.cluster_table)
name_cluster = by_part(browsing.name_cluster)
topics = by_option(topic_services.table)
topic_pairs = by_option(topic_services.pairs)
name_topic = by_name(topic_services.rename)
rules = by_name(topic_services.list_rules)
add_rule = by_name(topic_services.add_rule)
remove_rule = by_name(topic_services.remove_rule)
