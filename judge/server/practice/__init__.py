"""Practice: the home page and the problem page, with its drafts, hints and history."""
