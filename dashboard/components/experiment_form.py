"""Designing an experiment and queueing its trials."""

from typing import Any

import streamlit as st

from relook.core.choices import Anchor, Method, RecipeName
from relook.core.contrastive.settings import METHODS, MODEL_SETTINGS, SETTINGS, comma_separated
from relook.core.dataset.labels import parse_rules
from relook.core.encoders.models import hub_name
from relook.core.errors import counted
from relook.core.experiments.design import Design
from relook.core.services import Dataset, datasets, experiments, jobs
from relook.core.services.users import User
from relook.dashboard import address, session
from relook.dashboard.components import actions, choices
from relook.jobs import wording

TYPED = {
    "learning_rate": "5e-5, 1e-4",
    "temperature": "0.1, 0.3, 0.5",
    "ce_weight": "0.25, 0.5, 0.75",
    "clusters": "10, 25, 50",
    "epochs": "2, 4",
    "seed": "0, 1, 2",
    "encoder": "bert-base-uncased",
    "sentence_encoder": "all-mpnet-base-v2",
    "paraphrases": "a column's name",
}
MEANINGS = {
    "temperature": "The temperature of the contrastive loss.",
    "ce_weight": "The weight of cross-entropy, beside the contrastive loss.",
    "clusters": "SharedCon's number of clusters for each label.",
    "encoder": "The model to fine-tune, by its name on Hugging Face.",
    "sentence_encoder": "The frozen model that finds clusters and synonyms.",
    "paraphrases": "An imported column of reworded posts, to use in place of synonyms.",
}


def show(dataset: Dataset | None) -> None:
    names = session.dataset_names()
    with st.form("experiment", border=False):
        name, methods, recipe = st.columns([1, 2, 1])
        name.text_input(
            "Name", **_kept("name"), help="An existing name adds trials to that experiment."
        )
        methods.multiselect(
            "Methods",
            METHODS,
            [Method.CE, Method.SHAREDCON],
            format_func=wording.METHOD_NAMES.__getitem__,
            **_kept("methods"),
            help="InfoNCE and the direct classifier also forecast disagreement.",
        )
        recipe.selectbox("Recipe", RecipeName, **_kept("recipe"), help="*paper* is far slower.")
        train, test, borrow, rules = st.columns(4)
        train.multiselect("Train on", names, dataset and [dataset.name], **_kept("train_on"))
        test.multiselect("Also test on", names, **_kept("test_on"))
        borrow.multiselect(
            "Borrow neighbours from", names, **_kept("borrow"), help="For InfoNCE's General model."
        )
        rules.text_input(
            "Map labels",
            placeholder="offensive=hate, none=not_hate",
            **_kept("mapping"),
            help="Datasets that test each other need the same labels.",
        )
        st.caption(
            "Values to try, with commas between them. The grey ones are only examples: "
            "an empty box leaves it to the recipe."
        )
        boxes = [*st.columns(6), *st.columns(5)]
        for box, (setting, example) in zip(boxes, TYPED.items(), strict=False):
            title, help = SETTINGS[setting].title, MEANINGS.get(setting)
            box.text_input(title, placeholder=example, help=help, **_kept(setting))
        boxes[-2].multiselect("Anchor", Anchor, placeholder=Anchor.CENTROID, **_kept("anchor"))
        boxes[-1].number_input(
            "Optuna picks",
            min_value=1,
            value=None,
            placeholder="all combinations",
            **_kept("search"),
            help="This many configurations. Empty boxes for the learning rate, τ, λ and K are "
            "then searched too.",
        )
        actions.button("Start", _start, submits=True, type="primary")


def _kept(name: str) -> dict[str, Any]:
    return choices.kept(f"trial-{name}")


def _start(user: User) -> None:
    roles = ("train_on", "test_on", "borrow")
    names = ("name", "methods", "recipe", "mapping", "anchor", "search", *roles, *TYPED)
    form = {name: choices.on_screen(f"trial-{name}") for name in names}
    by_role = {role: [datasets.find(user, name) for name in form[role]] for role in roles}
    values: dict[str, Any] = {name: comma_separated(form[name]) for name in TYPED}
    values |= {name: [*map(hub_name, values[name])] for name in MODEL_SETTINGS}
    design = Design(
        form["name"].strip(),
        methods=form["methods"],
        values=values | {"anchor": form["anchor"], "recipe": [form["recipe"]]},
        mapping=parse_rules(comma_separated(form["mapping"])),
        search=form["search"],
        **by_role,
    )
    job_ids = experiments.plan(user, design)
    jobs.start(user, *job_ids)
    address.put("experiment", design.name)
    address.put("designing")
    st.toast(f"{counted(len(job_ids), 'trial')} to run.")
