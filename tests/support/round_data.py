"""A small scanned dataset for the tests of rounds. Importing `dataset` gives it to every test."""

import pandas as pd
import pytest

import relook
from support.data import built_once

ODD = ["=1+1", "-2 <b>&amp;</b> 🐀", 'line\nbreak, "quoted"', "@you", "مرحبا بكم"]


@pytest.fixture(autouse=True)
def dataset(workspace, sample, tiny_model, run_here):
    """120 posts with ids such as 007, of which the first five have odd texts and are sent."""
    texts = [*ODD, *sample.text.unique()[:115]]
    rows = [
        (
            f"{n:03}",
            text,
            who,
            ["fine", "hate"][(n % 2) ^ (who == "c" and n % 3 == 0)],
            n % 4,
            "It is so",
        )
        for n, text in enumerate(texts)
        for who in "abc"
    ]
    columns = ["id", "text", "annotator", "label", "site", "implication"]

    def scan():
        relook.import_data(pd.DataFrame(rows, columns=columns), "d")
        run_here("d", encoder=tiny_model)

    built_once(workspace, scan)
    relook.decide("d", [f"{n:03}" for n in range(5)], "send")


def answers(plan, label="hate", who="xyzuvw"):
    rows = [
        (item.key, name, label) for item in plan.items.itertuples() for name in who[: item.wanted]
    ]
    return pd.DataFrame(rows, columns=["post_id", "annotator", "label"])
