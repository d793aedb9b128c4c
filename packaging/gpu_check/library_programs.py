"""Ordinary uses of other people's libraries, with random weights. Each prints the seconds of its median step."""

import argparse
import time
from collections.abc import Callable
from statistics import median
from typing import Any

Step = Callable[[], object]


def vision(is_mended: bool) -> Step:
    """The mend is more loader workers."""
    import torch
    from torchvision import datasets, models, transforms

    augment = transforms.Compose([transforms.RandomResizedCrop(224), transforms.PILToTensor()])
    images = datasets.FakeData(1_000_000, (3, 224, 224), 1000, augment)
    batches = iter(torch.utils.data.DataLoader(images, 64, num_workers=10 if is_mended else 1, pin_memory=True))
    model = models.resnet50().cuda().to(memory_format=torch.channels_last)
    optimizer = torch.optim.SGD(model.parameters(), 0.001, 0.9)

    def step() -> float:
        pictures, labels = (part.cuda(non_blocking=True) for part in next(batches))
        with torch.autocast("cuda", torch.bfloat16):
            scores = model(pictures.to(memory_format=torch.channels_last) / 255)
            loss = torch.nn.functional.cross_entropy(scores, labels)
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        return float(loss.item())

    return step


def generate(_: bool) -> Step:
    import torch
    import transformers

    config = transformers.LlamaConfig(hidden_size=1024, intermediate_size=2816, num_hidden_layers=8)
    with torch.device("cuda"):
        model = transformers.LlamaForCausalLM(config).bfloat16().eval()
        prompt = torch.randint(3, 1000, (1, 32))
    return lambda: model.generate(prompt, min_new_tokens=8, max_new_tokens=8, do_sample=False, pad_token_id=0).cpu()


def compiled(is_mended: bool) -> Step:
    """The mend is torch.compile with graphs."""
    import torch

    layers = [part for _ in range(40) for part in (torch.nn.Linear(512, 512), torch.nn.GELU())]
    model = torch.nn.Sequential(*layers).cuda().bfloat16().requires_grad_(False)
    forward = torch.compile(model, mode="reduce-overhead") if is_mended else model
    batch = torch.randn(16, 512, device="cuda", dtype=torch.bfloat16)

    def step() -> None:
        for _ in range(20):
            forward(batch)
        torch.cuda.synchronize()

    return step


def jax_training(_: bool) -> Step:
    import jax

    batch, *weights = (jax.random.normal(jax.random.key(seed), (4096, 4096), "bfloat16") / 64 for seed in range(9))

    def loss(layers: Any, values: Any) -> Any:
        for layer in layers:
            values = jax.nn.gelu(values @ layer)
        return (values**2).mean()

    gradient = jax.jit(jax.grad(loss))
    return lambda: jax.block_until_ready(gradient(weights, batch))


def cupy_filter(is_mended: bool) -> Step:
    """The mend is pinned memory."""
    import cupy
    import cupyx
    import numpy

    samples = (cupyx.empty_pinned if is_mended else numpy.empty)((4096, 4096), numpy.complex64)
    samples[:] = 1
    resident = cupy.empty(samples.shape, samples.dtype)

    def step() -> float:
        resident.set(samples)
        return float(abs(cupy.fft.fft2(resident)).max())

    return step


def triton_scale(is_mended: bool) -> Step:
    """The mend is a larger grid."""
    import torch
    import triton
    import triton.language as tl

    def scale(values, count):  # type: ignore[no-untyped-def]
        for start in range(tl.program_id(0) * 1024, count, tl.num_programs(0) * 1024):
            places = values + start + tl.arange(0, 1024)
            tl.store(places, tl.load(places) * 0.5 + 1)

    kernel, values = triton.jit(scale), torch.randn(1 << 26, device="cuda")

    def step() -> None:
        kernel[(4096 if is_mended else 16,)](values, values.numel())
        torch.cuda.synchronize()

    return step


PROGRAMS = {
    "vision": vision,
    "generate": generate,
    "compile": compiled,
    "jax": jax_training,
    "cupy": cupy_filter,
    "triton": triton_scale,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=PROGRAMS)
    parser.add_argument("--mended", action="store_true", help="follow the verdict's advice")
    parser.add_argument("--seconds", type=float, default=2)
    options = parser.parse_args()

    step = PROGRAMS[options.name](options.mended)
    for _ in range(3):
        step()
    ends = [time.perf_counter()]
    while ends[-1] - ends[0] < options.seconds:
        step()
        ends.append(time.perf_counter())
    print(median(end - start for start, end in zip(ends, ends[1:], strict=False)))


if __name__ == "__main__":
    main()
