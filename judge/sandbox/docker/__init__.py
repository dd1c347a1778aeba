"""The Docker back end: one long-lived container, in which a relay runs the native back end."""
