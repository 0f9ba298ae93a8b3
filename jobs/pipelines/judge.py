"""Asking a language model about the posts of an estimate, and storing that as an opinion."""

from contextlib import closing

import pandas as pd

from relook.core.dataset.opinion import KEYS, Opinion
from relook.core.errors import Cure, RelookError
from relook.core.judge import cases, endpoint, planning
from relook.core.judge.answers import REFUSAL, Answer
from relook.core.judge.asking import GIVE_UP_AFTER, Asking
from relook.core.judge.choosing import CASE
from relook.core.judge.connection import Connection
from relook.core.judge.endpoint import Endpoint
from relook.core.judge.tally import Tally
from relook.core.store import judgements, locks, opinions
from relook.jobs.context import RunContext

START_ANEW = Cure("Start anew", command="judge")


def run(context: RunContext) -> None:
    dataset, settings, server = context.dataset, context.settings, _agreed_server(context)
    prompt = planning.prompt_for(dataset, settings["queue"])
    if prompt.digest != settings["prompt"]:
        cause = "The guideline or the labels have changed since the estimate, so nothing was sent."
        raise RelookError(cause, START_ANEW)
    chosen = pd.DataFrame(settings["cases"], columns=CASE)
    chosen = cases.worded(dataset, chosen, prompt, server.model)
    if chosen.empty:
        raise RelookError("What was to be judged is no longer in the dataset.", START_ANEW)

    def keep(key: str, answer: Answer) -> None:
        judgements.add(dataset, {key: answer})
        fresh[key] = answer

    # Two jobs at once would pay for the same posts.
    with (
        locks.holding(context.workspace, f"judge-{dataset.id}"),
        closing(Connection(server, settings["timeout"])) as connection,
    ):
        cached, asking = judgements.read(context.workspace, chosen.key), Asking(connection, prompt)
        fresh: dict[str, Answer] = {}
        judgements.add(dataset, cached)  # so that they outlast the dataset that they came from
        new = chosen[~chosen.key.isin(cached)].set_index("key").message.to_dict()
        asking.ask_all(new, keep, settings["parallel"], context.stage("Asking the judge"))

    answers = cached | fresh
    rows = cases.rows(chosen, answers, prompt.subject)
    answered = sum(answer != REFUSAL for answer in fresh.values())
    refused = sum(answers.get(key) == REFUSAL for key in chosen.key)
    tally = Tally(
        *(answered, len(rows) - answered, refused, len(chosen) - len(rows) - refused),
        *(asking.faults, asking.tokens, asking.last_complaint),
    )
    if rows.empty:
        raise RelookError(
            f"{server} gave no answer that could be used. {' '.join(tally.remarks()[:2])} "
            "Check the server, or choose another model."
        )
    if asking.gave_up:
        context.notify(
            f"Judging ended early, as {GIVE_UP_AFTER} requests in a row brought nothing."
        )
    rows = rows.drop_duplicates(KEYS[prompt.subject], ignore_index=True)
    opinion = Opinion(server.model, prompt.subject, rows, is_blind=True)
    opinions.add(dataset, opinion, settings["author"], {"remarks": tally.remarks()}, [], [])
    context.publish(tally.metrics() | {"remarks": tally.remarks()})


def _agreed_server(context: RunContext) -> Endpoint:
    server, settings = endpoint.from_environment(), context.settings
    if (server.host, server.model) != (settings["host"], settings["model"]):
        raise RelookError(
            f"This job is for {settings['model']} at {settings['host']}, but its worker is set to "
            f"{server}, so nothing was sent. Give every worker the same {endpoint.URL} and "
            f"{endpoint.MODEL}."
        )
    return server
