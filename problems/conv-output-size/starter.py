def conv_output_size(size: int, kernel: int, stride: int = 1, padding: int = 0) -> int:
    """Return the length of a convolution's output along one dimension."""
    raise NotImplementedError
