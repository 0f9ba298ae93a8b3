"""Shouting: was a post labelled for its capitals?"""

from relook.core.flags.queue import Queue, worst_first


def score(assessment):
    posts = assessment.snapshot.posts
    capitals = posts.text.str.count("[A-Z]")
    share = capitals / posts.text.str.len()
    items = share.to_frame("score").assign(flagged=share > 0.5, capitals=capitals)
    return worst_first(items.assign(reason="Its capitals may have swayed the vote."))


QUEUE = Queue(
    name="shouting",
    title="Shouting",
    question="Was it labelled for its capitals?",
    when_empty="There are no posts.",
    score=score,
    columns=("capitals",),
)
