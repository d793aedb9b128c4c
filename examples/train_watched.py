"""Trains a small residual network to tell spirals apart, and shows it in the dashboard's Training view.

warpglass run --serve -- python train_watched.py
"""

import argparse
import math
import time

import torch
import warpglass

CLASSES = 5


class Block(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = torch.nn.LayerNorm(width)
        self.up = torch.nn.Linear(width, 2 * width)
        self.act = torch.nn.GELU()
        self.down = torch.nn.Linear(2 * width, width)

    def forward(self, points: torch.Tensor) -> torch.Tensor:
        return points + self.down(self.act(self.up(self.norm(points))))


class SpiralNet(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        super().__init__()
        self.stem = torch.nn.Linear(2, width)
        self.blocks = torch.nn.Sequential(*(Block(width) for _ in range(3)))
        self.head = torch.nn.Linear(width, CLASSES)

    def forward(self, points: torch.Tensor) -> torch.Tensor:
        return self.head(self.blocks(self.stem(points)))


def spirals(count: int, device: str) -> tuple[torch.Tensor, torch.Tensor]:
    labels = torch.randint(CLASSES, (count,), device=device)
    radius = torch.rand(count, device=device)
    angle = 2 * math.pi * labels / CLASSES + 9 * radius + 0.25 * torch.randn(count, device=device)
    return torch.stack([radius * angle.cos(), radius * angle.sin()], dim=1), labels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--steps", type=int, default=2000)
    parser.add_argument("--rate", type=float, default=0.004, help="the highest learning rate; at 10 the run diverges")
    options = parser.parse_args()

    torch.manual_seed(0)
    device, width, batch = ("cuda", 1024, 16384) if torch.cuda.is_available() else ("cpu", 64, 256)
    model = SpiralNet(width).to(device)
    optimizer = torch.optim.AdamW(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, options.rate, total_steps=options.steps)
    warpglass.watch(model, optimizer)

    start = time.perf_counter()
    for _ in range(options.steps):
        with warpglass.range("load"):
            points, labels = spirals(batch, device)
        with warpglass.range("forward"):
            scores = model(points)
            loss = torch.nn.functional.cross_entropy(scores, labels)
        with warpglass.range("backward"):
            loss.backward()
        with warpglass.range("update"):
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
        warpglass.log(loss=loss, accuracy=(scores.argmax(dim=1) == labels).float().mean())
    final_loss = loss.item()
    milliseconds = (time.perf_counter() - start) / options.steps * 1e3
    print(f"{options.steps} steps of {milliseconds:.2f} ms, loss {final_loss:.6f}")


if __name__ == "__main__":
    main()
