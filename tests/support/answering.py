"""Answering a shared round through the services, as the annotators' page does."""

from itertools import count

from relook.core.choices import Role
from relook.core.services import answering
from relook.core.services.users import User

TOKENS = map(str, count())


class Annotator:
    def __init__(self, workspace, name, link):
        self.user, self.token = User(workspace, name, Role.ANNOTATOR), link.partition("=")[2]

    @property
    def round(self):
        return answering.find(self.user, self.token)

    def hand(self):
        return answering.deal(self.user, self.round)

    def answer(self, post_id, *labels, token=None, implication="", **others):
        """With no label it is a skip. `others` are the further questions, by name."""
        round_, token = self.round, token or next(TOKENS)
        first, *rest = round_.dataset.questions
        chosen = {str(first.id): labels} | {str(q.id): others.get(q.name, ()) for q in rest}
        answering.answer(self.user, round_, int(post_id), token, chosen, implication)
        return token

    def undo(self, token):
        answering.undo(self.user, self.round, token)


def work(people, choose):
    """They take turns at a hand each until none has a post. Returns (name, post_id, label)."""
    given, before = [], -1
    while len(given) > before:
        before = len(given)
        for one in people:
            for post_id in one.hand().posts.index:
                given.append((one.user.name, post_id, choose(one.user.name, post_id)))
                one.answer(*given[-1][1:])
    return given
