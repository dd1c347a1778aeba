"""The client of a site's API. It imports neither torch nor Django."""
