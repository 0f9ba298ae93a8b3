"""The domain, with no database: posts, votes, decisions, and the rule for a post's label."""
