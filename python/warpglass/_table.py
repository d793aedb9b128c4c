"""A recording's rows, as columns."""

import ctypes
from ctypes import POINTER, c_char_p, c_size_t, c_void_p
from typing import Any

from ._library import Error, Handle
from ._views import numpy, view


class _Column(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        *((name, c_void_p) for name in ("integers", "is_absent", "reals", "codes")),
        ("labels", POINTER(c_char_p)),
        ("label_count", c_size_t),
    )


class NativeTable(ctypes.Structure):
    _fields_ = (("row_count", c_size_t), ("columns", POINTER(POINTER(_Column))), ("column_count", c_size_t))


class Table(dict[str, Any]):
    """Maps the name of each column to a NumPy array. Numbers lie in the library's memory, uncopied.

    A column of integers that lacks some is a masked array. Absent text is None, and an absent float is NaN.
    """

    @property
    def rows(self) -> int:
        return len(next(iter(self.values()), ()))

    def to_pandas(self) -> Any:
        """A DataFrame of its own, with text as categories, and Int64 for a column of integers that lacks some."""
        try:
            import pandas
        except ImportError as error:
            raise Error("this needs pandas; pip install pandas") from error

        def series_of(values: Any) -> Any:
            if values.dtype.kind == "i" and numpy().ma.is_masked(values):
                return pandas.arrays.IntegerArray(values.data, values.mask)
            return pandas.Categorical(values) if values.dtype.kind == "O" else values

        return pandas.DataFrame({name: series_of(values) for name, values in self.items()}, copy=True)

    def __repr__(self) -> str:
        return f"<table of {self.rows:,} rows: {', '.join(self)}>"


def _array_of(column: _Column, rows: int, owner: Handle) -> Any:
    np = numpy()
    if column.codes:
        labels = (label.decode(errors="replace") for label in column.labels[: column.label_count])
        return np.array([*labels, None], dtype=object)[view(owner, column.codes, "i4", (rows,))]
    if column.reals:
        return view(owner, column.reals, "f8", (rows,))
    integers = view(owner, column.integers, "i8", (rows,))
    return np.ma.MaskedArray(integers, view(owner, column.is_absent, "?", (rows,))) if column.is_absent else integers


def table_at(pointer: Any) -> Table:
    """Takes ownership."""
    owner = Handle(pointer, "table_free", "table")
    native = pointer.contents
    columns = (each.contents for each in native.columns[: native.column_count])
    return Table({column.name.decode(): _array_of(column, native.row_count, owner) for column in columns})
