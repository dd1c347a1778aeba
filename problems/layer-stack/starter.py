class LayerStack:
    """A stack with the attributes `reads` and `answers`. Incompatible layers raise ValueError."""

    def __init__(self, layers: list[dict[str, tuple[int, ...]]]) -> None:
        raise NotImplementedError
