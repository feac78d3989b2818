"""Trains a small segmentation net with a boundary loss, from distance maps made in each step.

The loss weighs each pixel's predicted probability by its signed distance to the true outline, so a
stray blob far away costs more than a ragged edge. With augmentation the masks change every step,
so the maps cannot be stored. pyhough makes them on the GPU, in PyTorch's stream, with no wait.

    python examples/boundary_loss.py
"""

import torch
from torch import nn

import pyhough

IMAGES, SIDE, STEPS = 32, 128, 200


def random_discs() -> tuple[torch.Tensor, torch.Tensor]:
    """Noisy images of one disc each, (n, 1, h, w), and their masks, (n, h, w)."""
    x, y, radius = torch.rand(3, IMAGES, 1, 1, device="cuda")
    axis = torch.linspace(0, 1, SIDE, device="cuda")
    masks = torch.hypot(axis - x, axis[:, None] - y) < 0.1 + 0.2 * radius
    return (masks + torch.randn(masks.shape, device="cuda"))[:, None], masks


def signed_distances(masks: torch.Tensor) -> torch.Tensor:
    """Positive outside each mask and negative inside, in pixels. No mask is empty or full."""
    outside = pyhough.distance_transform(masks, batch=True)
    inside = pyhough.distance_transform(masks, to="zero", batch=True)
    return torch.from_dlpack(outside) - torch.from_dlpack(inside)


def main() -> None:
    torch.manual_seed(0)
    net = nn.Sequential(
        nn.Conv2d(1, 16, 5, padding=2),
        nn.ReLU(),
        nn.Conv2d(16, 16, 5, padding=4, dilation=2),
        nn.ReLU(),
        nn.Conv2d(16, 1, 1),
    ).cuda()
    optimiser = torch.optim.Adam(net.parameters(), 3e-3)
    for step in range(1, STEPS + 1):
        images, masks = random_discs()
        logits = net(images)[:, 0]
        region = nn.functional.binary_cross_entropy_with_logits(logits, masks.float())
        boundary = (logits.sigmoid() * signed_distances(masks)).mean() / SIDE
        optimiser.zero_grad()
        (region + boundary).backward()
        optimiser.step()
        if step % 50 == 0:
            found = logits > 0
            overlap = (found & masks).sum() / (found | masks).sum()
            print(f"step {step}: intersection over union {overlap:.3f}")


if __name__ == "__main__":
    main()
