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
NOTHING_SCORED = {
    Queue.ERRORS: "Finding wrong labels needs posts with at least two different labels.",
    Queue.DISAGREEMENT: "Forecasting disagreement needs posts with at least two different labels.",
    Queue.IMPLICATIONS: "This dataset has no implications.",
}
