"""The lists that Review deals from besides the queues."""

CONFLICTS, TIES, SELECTION = "conflicts", "ties", "selection"
TITLES = {CONFLICTS: "Conflicts", TIES: "Ties", SELECTION: "Selection"}
QUESTIONS = {
    CONFLICTS: "Reviewers decided this differently. Your decision settles it.",
    TIES: "A round has left its votes level. Which label should it have?",
    SELECTION: "Is its label right?",
}
