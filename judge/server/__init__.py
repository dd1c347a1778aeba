"""The site: a Django application and JSON API for a single user or a class."""
