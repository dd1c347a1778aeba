"""The view model of a result, and its text and HTML renderers."""
