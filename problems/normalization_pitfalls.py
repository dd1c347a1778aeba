"""Pitfall text shared by the normalization problems."""

CANCELLATION_EXPLANATION = (
    "The variance is the mean of the squares minus the square of the mean. Far from 0 the two nearly cancel, and "
    "precision is lost. Subtract the mean first, then square."
)
