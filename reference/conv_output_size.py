"""The output size of a convolution: the first window position, plus one for each stride that fits."""


def compute_padded_size(size: int, padding: int) -> int:
    return size + 2 * padding


def count_strides(distance: int, stride: int) -> int:
    return distance // stride


def conv_output_size(size: int, kernel: int, stride: int = 1, padding: int = 0) -> int:
    """Return the length of a convolution's output along one dimension."""
    return count_strides(compute_padded_size(size, padding) - kernel, stride) + 1
