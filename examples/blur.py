"""Blurs images with PyOpenCL. Decoding each one in Python keeps the device waiting, unless --cached is given."""

import argparse

import numpy as np
import pyopencl as cl

SIDE = 1024
SOURCE = """
kernel void blur(global const float* image, global float* blurred) {
  int x = get_global_id(0), y = get_global_id(1), side = get_global_size(0);
  float sum = 0;
  for (int tap = -8; tap <= 8; ++tap) sum += image[y * side + clamp(x + tap, 0, side - 1)];
  blurred[y * side + x] = sum / 17;
}
"""


def decode_row(seed: int) -> list[int]:
    return [sum(seed * column % step for step in range(1, 600)) for column in range(SIDE)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cached", action="store_true", help="decode only the first image")
    parser.add_argument("--steps", type=int, default=30)
    options = parser.parse_args()

    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    blur = cl.Program(context, SOURCE).build().blur
    image = np.empty((SIDE, SIDE), np.float32)
    on_device, blurred = (cl.Buffer(context, cl.mem_flags.READ_WRITE, image.nbytes) for _ in range(2))
    for step in range(options.steps):
        if step == 0 or not options.cached:
            image[:] = decode_row(step)
        cl.enqueue_copy(queue, on_device, image)
        blur(queue, image.shape, None, on_device, blurred)
        cl.enqueue_copy(queue, image, blurred)
    print(f"blurred {options.steps} images")


if __name__ == "__main__":
    main()
