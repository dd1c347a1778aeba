"""A learner's attempts, hints, solutions and progress."""
