"""Runs the `judge` command as `python -m judge`."""

from judge.cli.main import main

main()
