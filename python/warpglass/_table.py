"""A recording's rows, as columns."""

import ctypes
from collections.abc import Iterator, Mapping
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


class Table(Mapping[str, Any]):
    """Maps the name of each column to a NumPy array. Numbers are not copied.

    A column of integers that lacks some is a masked array. Absent text is None, and an absent float is NaN.
    """

    def __init__(self, pointer: Any) -> None:
        self._owner = Handle(pointer, "table_free", "table")
        native = pointer.contents
        #: `len` counts the columns, as for any mapping.
        self.rows: int = native.row_count
        columns = (each.contents for each in native.columns[: native.column_count])
        self._columns = {column.name.decode(): column for column in columns}

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __getitem__(self, name: str) -> Any:
        np, column = numpy(), self._columns[name]
        if column.codes:
            return np.array([*_labels_of(column), None], dtype=object)[self._view(column.codes, "i4")]
        if column.reals:
            return self._view(column.reals, "f8")
        integers = self._view(column.integers, "i8")
        return np.ma.MaskedArray(integers, self._view(column.is_absent, "?")) if column.is_absent else integers

    def to_pandas(self) -> Any:
        """A DataFrame of its own, with text as categories, and Int64 for a column of integers that lacks some."""
        try:
            import pandas
        except ImportError as error:
            raise Error("this needs pandas; pip install pandas") from error

        def series_of(name: str, column: _Column) -> Any:
            if column.codes:
                return pandas.Categorical.from_codes(self._view(column.codes, "i4"), _labels_of(column))
            values = self[name]
            return pandas.arrays.IntegerArray(values.data, values.mask) if column.is_absent else values

        return pandas.DataFrame({name: series_of(name, column) for name, column in self._columns.items()}, copy=True)

    def __repr__(self) -> str:
        return f"<table of {self.rows:,} rows: {', '.join(self)}>"

    def _view(self, address: int, dtype: str) -> Any:
        return view(self._owner, address, dtype, (self.rows,))


def _labels_of(column: _Column) -> list[str]:
    return [label.decode(errors="surrogateescape") for label in column.labels[: column.label_count]]
