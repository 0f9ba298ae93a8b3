"""What the queues are called, and the two lists that Review deals from besides them."""

from relook.core.flags.queue import all_queues

CONFLICTS, SELECTION = "conflicts", "selection"
TITLES = {queue.name: queue.title for queue in all_queues()}
QUESTIONS = {
    CONFLICTS: "Reviewers decided this differently. Your decision settles it.",
    SELECTION: "Is its label right?",
}
