import torch


class KVCache:
    def __init__(self) -> None:
        """Create an empty cache."""
        raise NotImplementedError

    @property
    def length(self) -> int:
        """The number of cached tokens."""
        raise NotImplementedError

    def attend(self, q: torch.Tensor, k: torch.Tensor, v: torch.Tensor) -> torch.Tensor:
        """Cache the keys and values of T new tokens, and return those tokens' outputs: (N, H, T, e)."""
        raise NotImplementedError

    def reset(self) -> None:
        """Remove every token."""
        raise NotImplementedError
