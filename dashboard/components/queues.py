"""What the queues are called and what each one asks."""

from relook.core.choices import Queue

TITLES = {
    Queue.ERRORS: "Likely wrong labels",
    Queue.DISAGREEMENT: "Likely disagreement",
    Queue.IMPLICATIONS: "Suspicious implications",
    Queue.DUPLICATES: "Clashing duplicates",
}
CONFLICTS, SELECTION = "conflicts", "selection"
QUESTIONS: dict[str, str] = {
    Queue.ERRORS: "Would a larger panel choose another label?",
    Queue.DISAGREEMENT: "Would a panel of annotators split?",
    Queue.IMPLICATIONS: "Does the written implication fit the post?",
    Queue.DUPLICATES: "Should these two posts have one label and one split?",
    CONFLICTS: "Reviewers decided this differently. Your decision settles it.",
    SELECTION: "Is its label right?",
}
BRIEF = {Queue.ERRORS: "Wrong label", Queue.DISAGREEMENT: "Disagreement"}
HELP = {
    Queue.ERRORS: "The chance that a panel over twice as large would choose another label.",
    Queue.DISAGREEMENT: "The chance that a new panel of annotators would not all agree.",
}
SCORES = {
    Queue.ERRORS: "chance that the label is wrong",
    Queue.DISAGREEMENT: "chance that a new panel would split",
    Queue.DUPLICATES: "words in common",
}
ENOUGH = "several posts, with two or more labels among them"
NOTHING_SCORED = {
    Queue.ERRORS: f"Finding wrong labels needs {ENOUGH}.",
    Queue.DISAGREEMENT: f"Forecasting disagreement needs {ENOUGH}.",
    Queue.IMPLICATIONS: "This dataset has no implications.",
    Queue.DUPLICATES: "No duplicates differ in label or split.",
}
