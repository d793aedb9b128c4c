"""Prints the CPU seconds of a step: plain, watched, and with the hooks that people write by hand.

The three take turns on one model, so that a machine's changes of speed and the place of the data fall on all alike.
"""

import itertools
import statistics
import sys
import time
from typing import Any

import torch
import warpglass
from warpglass import _watch, _watcher

SECONDS = 20
TURN_SECONDS = 0.1


def make(kind: str) -> tuple[Any, Any]:
    if kind == "transformer":
        layer = torch.nn.TransformerEncoderLayer(128, 4, 512, dropout=0.0, batch_first=True)
        return torch.nn.TransformerEncoder(layer, 6), torch.randn(4, 32, 128)
    layers = [each for _ in range(6) for each in (torch.nn.Linear(128, 128), torch.nn.GELU())]
    return torch.nn.Sequential(*layers), torch.randn(256, 128)


def main() -> None:
    torch.set_num_threads(1)
    model, batch = make(sys.argv[1])
    plain_optimizer, watched_optimizer = (torch.optim.AdamW(model.parameters(), lr=1e-5) for _ in range(2))
    watched_optimizer.state = plain_optimizer.state
    warpglass.watch(model, watched_optimizer)
    leaves = [module for module in model.modules() if not list(module.children())]
    read: dict[Any, float] = {}

    def step(optimizer: Any = plain_optimizer) -> Any:
        optimizer.zero_grad()
        loss = (model(batch) - batch).square().mean()
        loss.backward()
        optimizer.step()
        return loss

    def watched() -> None:
        with warpglass.range("step"):
            warpglass.log(loss=step(watched_optimizer))

    def read_output(layer: Any, _: Any, output: Any) -> None:
        read[layer] = output.norm().item()

    def by_hand() -> None:
        hooks = [leaf.register_forward_hook(read_output) for leaf in leaves]
        before = [each.detach().clone() for each in model.parameters()]
        step()
        for old, new in zip(before, model.parameters(), strict=True):
            read[new] = new.grad.norm().item() + (new.detach() - old).norm().item() / (old.norm().item() + 1)
        for hook in hooks:
            hook.remove()

    times: dict[Any, list[float]] = {way: [] for way in (step, watched, by_hand)}
    turns: list[Any] = [step, watched] * 4 + [by_hand]
    # Its share is of the whole program's time, of which the watched steps are only a part.
    _watcher._SHARE_OF_TIME *= turns.count(watched) / len(turns)
    end = time.monotonic() + SECONDS
    for way in itertools.cycle(turns):
        if time.monotonic() > end:
            break
        # Several steps, or our code would be colder in the caches than in any real program. A measurement begins at the
        # end of one step, and the next pays for it.
        turn_end = time.monotonic() + TURN_SECONDS
        while time.monotonic() < turn_end or _watch._watchers[watched_optimizer]._measurement:
            start = time.thread_time()
            way()
            times[way].append(time.thread_time() - start)
    warming_steps = 3
    print(*(statistics.fmean(each[warming_steps:]) for each in times.values()))


if __name__ == "__main__":
    main()
