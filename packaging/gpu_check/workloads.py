"""PyTorch programs for the checks. Each prints one JSON document."""

import argparse
import contextlib
import json
import time
from collections.abc import Callable
from typing import Any

import torch

Step = Callable[[], object]


def transformer(layers: int) -> Any:
    layer = torch.nn.TransformerEncoderLayer(1024, 16, 4096, dropout=0.0, batch_first=True, device="cuda")
    return torch.nn.TransformerEncoder(layer, layers)


def tiny_kernels() -> Step:
    values = torch.zeros(1024, device="cuda")

    def step() -> None:
        for _ in range(1000):
            values.add_(1)

    return step


def decode() -> Step:
    model = transformer(24).bfloat16().requires_grad_(False)
    token = torch.randn(1, 1, 1024, device="cuda", dtype=torch.bfloat16)
    return lambda: model(token)


def decode_as_graph() -> Step:
    step, graph = decode(), torch.cuda.CUDAGraph()
    with torch.cuda.stream(torch.cuda.Stream()):
        step()
    torch.cuda.synchronize()
    with torch.cuda.graph(graph):
        step()
    # The graph uses the model's memory, which lives only as long as its step does.
    return lambda: (graph.replay(), step)


def training() -> Step:
    model = transformer(12)
    optimizer = torch.optim.AdamW(model.parameters(), fused=True)
    batch = torch.randn(8, 1024, 1024, pin_memory=True)

    def step() -> None:
        with torch.autocast("cuda", torch.bfloat16):
            loss = model(batch.to("cuda", non_blocking=True)).float().square().mean()
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()

    return step


WORKLOADS = {"tiny": tiny_kernels, "decode": decode, "graph": decode_as_graph, "training": training}


def profiler(detail: str | None) -> Any:
    activity = torch.profiler.ProfilerActivity
    activities = [activity.CUDA] if detail == "gpu" else [activity.CPU, activity.CUDA]
    return torch.profiler.profile(activities=activities) if detail else contextlib.nullcontext()


def step_seconds(step: Step, seconds: float) -> float:
    torch.cuda.synchronize()
    start, steps = time.perf_counter(), 0
    while time.perf_counter() - start < seconds:
        for _ in range(3):
            step()
        torch.cuda.synchronize()
        steps += 3
    return (time.perf_counter() - start) / steps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=WORKLOADS)
    parser.add_argument("--seconds", type=float, default=0.3, help="time each twice for so long")
    parser.add_argument("--steps", type=int, help="instead, take so many steps of each")
    parser.add_argument("--torch-profiler", choices=["gpu", "default"])
    parser.add_argument("--trace", help="with --steps, where torch.profiler saves its trace")
    options = parser.parse_args()

    times = {}
    with profiler(options.torch_profiler if options.steps else None) as whole:
        for name in options.names:
            step = WORKLOADS[name]()
            for _ in range(options.steps or 3):
                step()
            if not options.steps:
                with profiler(options.torch_profiler):
                    times[name] = min(step_seconds(step, options.seconds) for _ in range(2))
        torch.cuda.synchronize()
    if options.trace:
        whole.export_chrome_trace(options.trace)
    print(json.dumps(times))


if __name__ == "__main__":
    main()
