import torch


class DenseLayer:
    """A dense layer with the attributes `reads` and `answers`. Invalid neurons and inputs raise ValueError."""

    def __init__(self, neurons: list[dict]) -> None:
        raise NotImplementedError

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        """Return the outputs, by one matrix product."""
        raise NotImplementedError

    def forward_by_neuron(self, x: torch.Tensor) -> torch.Tensor:
        """Return the outputs, one neuron at a time."""
        raise NotImplementedError
