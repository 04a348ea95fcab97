"""Recovers a ball's material and its lamp from one picture. Draws the target, the start and the result to ball.png."""

from pathlib import Path

import dshade
import torch
from PIL import Image

shade = dshade.function(Path(__file__).with_name("ball.hlsl"), "shade")
y, x = torch.meshgrid(torch.linspace(1.1, -1.1, 160), torch.linspace(-1.1, 1.1, 160), indexing="ij")
normals = torch.stack([x, y, (1 - x * x - y * y).clamp(min=0).sqrt()], -1)


def render(look: torch.Tensor, lamp: torch.Tensor) -> torch.Tensor:
    material = {"albedo": look[:3].sigmoid(), "roughness": look[3].sigmoid(), "metalness": look[4].sigmoid()}
    return shade(normals, material, lamp) * (normals[..., 2:] > 0)


target = render(torch.tensor([2.0, -1.0, -2.5, -0.3, -0.5]), torch.tensor([-1.5, 2.0, 2.0]))
look, lamp = torch.zeros(5, requires_grad=True), torch.tensor([1.0, -0.5, 1.0], requires_grad=True)
start = render(look, lamp).detach()

optimizer, losses = torch.optim.Adam([look, lamp], lr=0.1), []
for _ in range(300):
    optimizer.zero_grad()
    loss = (render(look, lamp) - target).square().mean()
    loss.backward()
    optimizer.step()
    losses.append(loss.item())

Image.fromarray((255 * torch.cat([target, start, render(look, lamp)], 1)).byte().numpy()).save("ball.png")
print(f"loss {losses[0]:.3g} -> {losses[-1]:.3g}")
