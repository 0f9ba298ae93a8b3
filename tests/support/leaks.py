"""A dataset with duplicates that clash in their label, their split or both."""

import pandas as pd

import relook

TEXTS = {
    "leak": "the market opened late again because the ferry was stuck in thick fog",
    "both": "nobody at the harbour office could tell us when the winter timetable is posted",
    "third": "a heron stood on the lock gate all morning and would not move for the barges",
}


def import_leaks(sample):
    """As "d". Each text has a test post of its name, which a post in train gives away."""
    rows = [
        (f"p{n}", text, ["calm", "rude"][n % 2], "train")
        for n, text in enumerate(sample.text.unique()[:40])
    ]
    for name, text in TEXTS.items():
        rows += [(name, text, "calm", "test"), (f"{name} source", text, "calm", "train")]
    rows.append(("third clash", TEXTS["third"], "rude", "test"))
    table = pd.DataFrame(rows, columns=["id", "text", "label", "split"])
    table.loc[table.id == "both source", "label"] = "rude"
    relook.import_data(table, "d")


def listed():
    return set(relook.queue("d", "duplicates").id)
