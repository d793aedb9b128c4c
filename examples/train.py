"""Trains a small transformer on random data. With no flag the GPU is the limit, and --plant adds one bottleneck."""

import argparse
import time

import torch

PLANTS = {
    "host-stall": "augment each batch on the CPU while the GPU waits",
    "blocking-sync": "read every gradient's norm back, one by one",
    "tensor-cores-unused": "train in FP32",
    "allocator-churn": "empty PyTorch's cache after each step",
}


def load_batch(source: torch.Tensor, augments: bool) -> torch.Tensor:
    if augments:
        source.copy_(source.sort(dim=-1).values.flip(1))
    return source


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plant", choices=PLANTS, help="; ".join(f"{name}: {how}" for name, how in PLANTS.items()))
    parser.add_argument("--steps", type=int, default=40)
    options = parser.parse_args()

    has_gpu = torch.cuda.is_available()
    device, width, length = ("cuda", 1024, 1024) if has_gpu else ("cpu", 64, 32)
    layer = torch.nn.TransformerEncoderLayer(width, width // 64, 4 * width, dropout=0.0, batch_first=True)
    model = torch.nn.TransformerEncoder(layer, 6).to(device)
    optimizer = torch.optim.AdamW(model.parameters(), fused=has_gpu)
    source = torch.randn(8, length, width, pin_memory=has_gpu)

    start = time.perf_counter()
    for _ in range(options.steps):
        batch = load_batch(source, options.plant == "host-stall").to(device, non_blocking=True)
        with torch.autocast(device, torch.bfloat16, enabled=has_gpu and options.plant != "tensor-cores-unused"):
            loss = model(batch).float().square().mean()
        loss.backward()
        if options.plant == "blocking-sync":
            for parameter in model.parameters():
                parameter.grad.norm().item()
                parameter.grad.max().item()
        optimizer.step()
        optimizer.zero_grad()
        if options.plant == "allocator-churn":
            torch.cuda.empty_cache()
    final_loss = loss.item()
    print(
        f"{options.steps} steps of {(time.perf_counter() - start) / options.steps * 1e3:.2f} ms, loss {final_loss:.3f}"
    )


if __name__ == "__main__":
    main()
