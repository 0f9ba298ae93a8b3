"""One function for each thing that a user can do. Every front door calls these."""
