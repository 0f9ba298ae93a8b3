"""An error's cures in terms of the dashboard's own pages and fields."""

from relook.core.errors import Cure

# By the command, or else by its first word.
PAGES = {
    "scan": "Overview",
    "train": "Overview",
    "train --borrow": "",
    "runs": "Overview",
    "import": "Import",
    "batches": "Batches",
    "round": "Rounds",
    "opinion": "Opinions",
    "judge": "Opinions",
    "guideline": "Opinions",
    "export": "Export",
    "experiment": "Experiments",
}
# By the setting with its value, or else the setting. Any other has a field of its own name.
CONTROLS = {
    "annotator none": "with None as the Annotator, or by ticking “Add the labels as unnamed votes”",
    "annotator-per-file": "by ticking “Each file is one annotator's”",
    "label none": "by ticking “The files have no labels”",
    "no-header": "with None in the Header row field",
    "merge-repeats": "by ticking “An annotator's last row on a post counts”",
    "ordered": "in the Kind and Scale fields",
    "votes": "by setting “Labels come as” to a column per annotator",
    "counts": "by setting “Labels come as” to vote counts",
    "unnamed-votes": "under “Unnamed votes”",
    "new-labels": "by ticking “Allow new labels”",
    "same-as": "under “Annotators that the dataset has”",
    "search": "with a number under “Optuna picks”",
    "encoder": "in an experiment's Encoder field, or with --encoder on the command line",
}


def on_the_dashboard(cure: Cure) -> str:
    if cure.command:
        page = PAGES.get(cure.command, PAGES.get(cure.command.split()[0]))
        return f"on the {page} page" if page else f"{cure.on_command_line()} on the command line"
    if control := CONTROLS.get(f"{cure.setting} {cure.value}") or CONTROLS.get(cure.setting):
        return control
    if cure.setting == "map":
        return f"with the rule {cure.value or 'FROM=TO'}"
    field = f"in the {cure.setting.replace('-', ' ').capitalize()} field"
    if not cure.value or cure.value.isupper():  # it is for the user to choose
        return field
    return f"with {'None' if cure.value == 'none' else f'“{cure.value}”'} {field}"
