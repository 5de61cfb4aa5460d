"""Arguments as the bytes that the native half reads, and what it cannot know by itself."""

import json
import os
import time
from collections.abc import Mapping, Sequence
from datetime import datetime, timezone
from typing import TypeAlias

from . import _native
from ._errors import Error

Text: TypeAlias = str | bytes | bytearray | memoryview | os.PathLike[str]
"""The content of a file, or a `pathlib.Path` to one. A `str` is always content."""

Json: TypeAlias = Text | Mapping[str, object] | Sequence[object]
"""JSON, as a file or as the `dict` or `list` that `json.loads` would make of it."""


def to_bytes(value: object) -> bytes:
    """The bytes of a `Json` argument."""
    if isinstance(value, bytes):
        return value
    if isinstance(value, str):
        # Half a surrogate pair then reaches the parser as invalid UTF-8, and is refused.
        return value.encode("utf-8", "surrogatepass")
    if isinstance(value, bytearray | memoryview):
        return bytes(value)
    if isinstance(value, os.PathLike):
        with open(value, "rb") as file:
            return file.read()
    return dump(value).encode()


def dump(value: object) -> str:
    """A value as JSON. `NaN` passes, for the parser to refuse with a pointer."""
    try:
        return _ENCODER.encode(value)
    except RecursionError:
        raise Error("the value is nested too deeply") from None
    except ValueError as error:
        raise Error(f"the value is not JSON: {error}") from None


def _mapping(value: object) -> dict[object, object]:
    if isinstance(value, Mapping):
        return dict(value)
    hint = "; give its isoformat()" if isinstance(value, datetime) else ""
    raise TypeError(f"JSON cannot hold a {type(value).__name__}{hint}")


_ENCODER = json.JSONEncoder(separators=(",", ":"), default=_mapping)


def now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def now_millis() -> int:
    return time.time_ns() // 1_000_000


def new_id() -> str:
    return _native.new_id(now_millis(), os.urandom(10))
