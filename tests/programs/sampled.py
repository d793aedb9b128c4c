"""Stays in a known place, for the tests of the stack sampler, which find each line by the comment that ends it."""

import os
import sys
import threading
import time
from collections.abc import Iterator


def announce() -> None:
    print(threading.get_native_id(), flush=True)


def größe() -> None:
    announce()
    time.sleep(60)  # sleep


class Loader:
    def __init__(self, rounds: int) -> None:
        if rounds == 0:
            größe()  # init


def 加载() -> Iterator[Loader]:
    # Enough rounds for the interpreter to specialise the call.
    for rounds in range(500, -1, -1):
        yield Loader(rounds)  # yield


def compute() -> None:
    announce()
    while True:
        sum(range(100_000))  # compute


def left_leaf() -> int:
    return 1


def right_leaf(a: int = 1, b: int = 2) -> Iterator[int]:
    yield a + b


def left() -> int:
    return left_leaf() + left_leaf()


def right() -> int:
    return sum(right_leaf())


def churn() -> None:
    announce()
    while True:
        left()  # left
        right()  # right


def generate() -> None:
    """Each function is freed before the next is made, and so takes the same addresses."""
    announce()
    for number in range(1000, 10_000):
        source = "\n" * (number % 10) + f"def f{number}(): time.sleep(0.01)\nf{number}()"
        scope = {"time": time}
        exec(compile(source, f"g{number}", "exec"), scope)
        scope.clear()


def recurse(depth: int) -> None:
    recurse(depth - 1) if depth else größe()


def main(mode: str) -> None:
    if mode == "sleep":
        list(加载())  # main sleeps
    elif mode == "threads":
        for _ in range(5):
            threading.Thread(target=time.sleep, args=(60,)).start()
        threading.Thread(target=compute).start()
        time.sleep(60)  # main waits
    elif mode == "exec":
        announce()
        time.sleep(0.1)
        os.execv(sys.argv[2], sys.argv[2:])
    elif mode == "recurse":
        sys.setrecursionlimit(10_000)
        recurse(3000)
    else:
        {"churn": churn, "generate": generate}[mode]()


main(sys.argv[1])  # module
