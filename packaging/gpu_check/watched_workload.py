"""Trains behind a long kernel. Prints how often the host waited for it, and the milliseconds of a step."""

import sys
import time

import torch
import warpglass

STEPS = 150
SPIN_CYCLES = 1_000_000_000  # about half a second


def main() -> None:
    layer = torch.nn.TransformerEncoderLayer(1024, 16, 4096, dropout=0.0, batch_first=True)
    model = torch.nn.TransformerEncoder(layer, 4).cuda()
    optimizer = torch.optim.AdamW(model.parameters(), fused=True)
    batch = torch.randn(8, 1024, 1024, device="cuda")
    is_watched = sys.argv[1] == "watched"

    def step() -> None:
        optimizer.zero_grad()
        with torch.autocast("cuda", torch.bfloat16):
            loss = model(batch).float().square().mean()
        loss.backward()
        optimizer.step()
        if is_watched:
            warpglass.log(loss=loss)

    if is_watched:
        warpglass.watch(model, optimizer)
    # Loading a kernel for the first time may wait for the device, whoever launches it.
    for _ in range(5):
        step()
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(STEPS):
        step()
    torch.cuda.synchronize()
    milliseconds = (time.perf_counter() - start) / STEPS * 1e3

    torch.cuda.set_sync_debug_mode("error")
    waits = 0
    for _ in range(8):
        torch.cuda._sleep(SPIN_CYCLES)
        spin_ended = torch.cuda.Event()
        spin_ended.record()
        step()
        waits += spin_ended.query()
        while not torch.cuda.current_stream().query():
            time.sleep(0.01)
    print(waits, milliseconds)


if __name__ == "__main__":
    main()
