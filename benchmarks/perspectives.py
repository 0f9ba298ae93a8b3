"""Tables 2 and 3 of Perspectives on Hate: python benchmarks/perspectives.py DATA WORKSPACE

small       All four LeWiDi sets, with a small encoder and the default recipe
paper       HS-Brexit and ArMIS, with m-BERT and the paper's recipe
paper-all   All four with the paper's recipe, which wants a GPU
"""

from argparse import Namespace

import pandas as pd
from tables import TRAINING, options, show, with_intervals

import relook

SETS = ["HS-Brexit", "ArMIS", "ConvAbuse", "MD-Agreement"]
PAPER = pd.DataFrame(
    [[0.68, 0.40, 0.49, 0.50], [0.66, 0.39, 0.50, 0.67], [0.72, 0.51, 0.58, 0.67]],
    ["direct", "general", "domain-specific"],
    SETS,
)
PARTS = {"small": (SETS, "default"), "paper": (SETS[:2], "paper"), "paper-all": (SETS, "paper")}


def rebuild(part: str, chosen: Namespace) -> None:
    names, recipe = PARTS[part]
    for name in names:
        relook.import_data(sorted(chosen.data.glob(f"lewidi/{name}_*.json")), name)
    for name in names:
        relook.run_experiment(
            part,
            name,
            ["infonce", "direct"],
            borrow=names,
            recipe=recipe,
            encoder=chosen.encoder,
            seed=range(chosen.seeds),
        )
    experiment, key = relook.experiment(part), ["trained_on", "task"]
    scores = experiment.scores().query("task != 'labels'").set_index(key)
    classes = experiment.classes().query("task != 'labels'")
    table = classes.pivot(index=key, columns="label", values=["precision", "recall", "f1"]).round(2)
    table.columns = [
        f"{name[0].upper()}{'+' if label == 'agreed' else '-'}" for name, label in table
    ]
    table = table[["P+", "R+", "F+", "P-", "R-", "F-"]].assign(
        macro_f1=with_intervals(scores, 1, 2),
        paper=PAPER.unstack().rename_axis(key),
        chosen_on_dev=scores.chosen_on_dev,
    )
    show(f"Forecasting disagreement: {part}", table.loc[names])


if __name__ == "__main__":
    chosen = options(__doc__, list(PARTS), ["small", "paper"], **TRAINING)
    for part in chosen.parts:
        rebuild(part, chosen)
