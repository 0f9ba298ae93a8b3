"""The two lists that Review deals from besides the queues."""

CONFLICTS, SELECTION = "conflicts", "selection"
TITLES = {CONFLICTS: "Conflicts", SELECTION: "Selection"}
QUESTIONS = {
    CONFLICTS: "Reviewers decided this differently. Your decision settles it.",
    SELECTION: "Is its label right?",
}
