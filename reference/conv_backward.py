"""The gradients of a 2D convolution with respect to its input, weight and bias."""

import torch
import torch.nn.functional as F
from conv2d import extract_windows, pad_input
from torch import Tensor


def compute_window_gradients(grad_out: Tensor, weight: Tensor) -> Tensor:
    return torch.einsum("nkij,kcab->ncabij", grad_out, weight)


def fold_windows(grad_windows: Tensor, size: tuple[int, ...], stride: int) -> Tensor:
    """Add each window's gradient at that window's position in the padded input, summing where windows overlap."""
    batch, _, height, width, rows, columns = grad_windows.shape
    return F.fold(grad_windows.reshape(batch, -1, rows * columns), size, (height, width), stride=stride)


def crop_padding(padded: Tensor, padding: int) -> Tensor:
    height, width = padded.shape[2:]
    return padded[:, :, padding : height - padding, padding : width - padding]


def compute_weight_gradient(grad_out: Tensor, patches: Tensor) -> Tensor:
    return torch.einsum("nkij,ncijab->kcab", grad_out, patches)


def compute_bias_gradient(grad_out: Tensor) -> Tensor:
    return grad_out.sum((0, 2, 3))


def conv2d_backward(
    grad_out: Tensor, x: Tensor, weight: Tensor, stride: int = 1, padding: int = 0
) -> tuple[Tensor, Tensor, Tensor]:
    """Return the gradients of the loss for x, the weight and the bias, in that order, without autograd."""
    padded = pad_input(x, padding)
    grad_padded = fold_windows(compute_window_gradients(grad_out, weight), padded.shape[2:], stride)
    grad_weight = compute_weight_gradient(grad_out, extract_windows(padded, *weight.shape[2:], stride))
    return crop_padding(grad_padded, padding), grad_weight, compute_bias_gradient(grad_out)
