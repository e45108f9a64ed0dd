"""People: accounts, questions, answers, votes, moderation and notifications."""
