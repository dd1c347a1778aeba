"""Names the mistakes that reproduce a submission's outputs."""
