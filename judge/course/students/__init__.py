"""Students, rosters and identity matching."""
