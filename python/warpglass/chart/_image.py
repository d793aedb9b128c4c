"""The bytes of a picture, which a notebook shows."""

import base64
import os
from pathlib import Path

from .._library import InputError


class Image(bytes):
    """A whole WebP or PNG file."""

    #: In CSS pixels, so that a picture drawn with a ratio of 2 shows sharp, and not large.
    width: int | None = None

    @property
    def format(self) -> str:
        return "png" if self.startswith(b"\x89PNG") else "webp"

    @property
    def data_url(self) -> str:
        """For the `src` of an HTML image."""
        return f"data:image/{self.format};base64,{base64.b64encode(self).decode()}"

    def save(self, path: str | os.PathLike[str]) -> None:
        wanted = Path(path).suffix.lower().removeprefix(".")
        if wanted in ("png", "webp") and wanted != self.format:
            raise InputError(f"the picture is {self.format}; draw it with format={wanted!r} to save it as {path}")
        Path(path).write_bytes(self)

    def __repr__(self) -> str:
        return f"<{self.format} image of {len(self):,} bytes>"

    def _repr_html_(self) -> str:
        width = f' width="{self.width}"' if self.width else ""
        return f'<img src="{self.data_url}"{width} alt="chart" style="max-width:100%">'

    def _repr_png_(self) -> bytes | None:
        return bytes(self) if self.format == "png" else None
