def parameter_count(widths: list[int]) -> int:
    """Return the number of weights and biases in a dense network. The first width is that of the input."""
    raise NotImplementedError
