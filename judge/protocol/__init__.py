"""The messages between the judge and a runner. Nothing here imports torch or numpy."""
