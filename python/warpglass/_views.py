"""NumPy arrays over memory that something else owns."""

from typing import Any

from ._library import Error


def numpy() -> Any:
    try:
        import numpy
    except ImportError as error:
        raise Error("this needs NumPy; pip install numpy") from error
    return numpy


class _Borrowed:
    def __init__(self, owner: object, interface: dict[str, Any]) -> None:
        self.owner = owner
        self.__array_interface__ = interface


def view(
    owner: object, address: int, dtype: str, shape: tuple[int, ...], strides: tuple[int, ...] | None = None
) -> Any:
    """The array keeps the owner alive. Making it reads nothing. Strides are in bytes."""
    np = numpy()
    if 0 in shape:
        return np.empty(shape, dtype)
    interface = {
        "version": 3,
        "data": (address, False),
        "typestr": np.dtype(dtype).str,
        "shape": shape,
        "strides": strides,
    }
    return np.asarray(_Borrowed(owner, interface))
