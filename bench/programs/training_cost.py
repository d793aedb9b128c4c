"""Prints the CPU seconds of a step: plain, watched, and with the hooks that people write by hand.

The three take turns step by step, so that a machine's changes of speed fall on all alike.
"""

import copy
import random
import sys
import time
from typing import Any

import torch

import warpglass
from warpglass import _watcher

SECONDS = 15


def make(kind: str) -> tuple[Any, Any]:
    if kind == "transformer":
        layer = torch.nn.TransformerEncoderLayer(128, 4, 512, dropout=0.0, batch_first=True)
        return torch.nn.TransformerEncoder(layer, 6), torch.randn(4, 32, 128)
    layers = [each for _ in range(6) for each in (torch.nn.Linear(128, 128), torch.nn.GELU())]
    return torch.nn.Sequential(*layers), torch.randn(256, 128)


def main() -> None:
    torch.set_num_threads(1)
    first, batch = make(sys.argv[1])
    models = [first, copy.deepcopy(first), copy.deepcopy(first)]
    optimizers = [torch.optim.AdamW(model.parameters(), lr=1e-5) for model in models]
    # Its share is of the whole program's time, and the watched model has about a third of that.
    _watcher._SHARE_OF_TIME /= len(models)
    warpglass.watch(models[1], optimizers[1])
    read: dict[Any, float] = {}
    for module in models[2].modules():
        if not list(module.children()):
            module.register_forward_hook(lambda layer, _, output: read.update({layer: output.norm().item()}))

    def step(index: int) -> Any:
        optimizers[index].zero_grad()
        loss = (models[index](batch) - batch).square().mean()
        loss.backward()
        optimizers[index].step()
        return loss

    def watched() -> None:
        with warpglass.range("step"):
            warpglass.log(loss=step(1))

    def by_hand() -> None:
        before = [each.detach().clone() for each in models[2].parameters()]
        step(2)
        for old, new in zip(before, models[2].parameters(), strict=True):
            read[new] = new.grad.norm().item() + (new.detach() - old).norm().item() / (old.norm().item() + 1)

    ways = [lambda: step(0), watched, by_hand]
    spent, rounds, warming_rounds = [0.0] * len(ways), 0, 5
    end = time.monotonic() + SECONDS
    while time.monotonic() < end:
        rounds += 1
        for index in random.sample(range(len(ways)), len(ways)):
            start = time.thread_time()
            ways[index]()
            spent[index] += time.thread_time() - start if rounds > warming_rounds else 0
    print(*(seconds / (rounds - warming_rounds) for seconds in spent))


if __name__ == "__main__":
    main()
