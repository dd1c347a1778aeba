"""Migrations of the database schema. The site applies them when it starts."""
