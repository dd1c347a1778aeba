"""Accounts: login, join codes, password links, API tokens and roster import."""
