"""What the three queues are called and what each one asks."""

from relook.core.choices import Queue

TITLES = {
    Queue.ERRORS: "Likely wrong labels",
    Queue.DISAGREEMENT: "Likely disagreement",
    Queue.IMPLICATIONS: "Suspicious implications",
}
QUESTIONS = {
    Queue.ERRORS: "Would a larger panel choose another label?",
    Queue.DISAGREEMENT: "Would a panel of annotators split?",
    Queue.IMPLICATIONS: "Does the written implication fit the post?",
}
SCORES = {
    Queue.ERRORS: "chance that the label is wrong",
    Queue.DISAGREEMENT: "chance of a split",
    Queue.IMPLICATIONS: "suspicion",
}
ENOUGH = "several posts, with two or more labels among them, outside the test split"
NOTHING_SCORED = {
    Queue.ERRORS: f"Finding wrong labels needs {ENOUGH}.",
    Queue.DISAGREEMENT: f"Forecasting disagreement needs {ENOUGH}.",
    Queue.IMPLICATIONS: "This dataset has no implications.",
}
