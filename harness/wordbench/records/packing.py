"""Arrays as short text, `type:checksum:base64`, which keeps a record small enough to commit."""

import base64
import zlib

import numpy as np

from wordbench.core.errors import InputError

_BITS = "bit"
_TYPES = ("u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8")


def pack(values: np.ndarray, kind: str | None = None) -> str:
    """Whole numbers are kept exactly, and others to three significant digits unless `kind` asks for more."""
    kind = kind or _smallest_type(values)
    data = np.packbits(values.astype(bool)) if kind == _BITS else values.astype("<" + kind)
    text = base64.b64encode(zlib.compress(data.tobytes(), 3)).decode()
    return f"{kind}:{_checksum(text)}:{text}"


def unpack(packed: str, count: int) -> np.ndarray:
    """`count` numbers, as float64."""
    try:
        kind, _, text = packed.split(":")
        data = zlib.decompressobj().decompress(base64.b64decode(text), 8 * count + 1)
        bits = kind == _BITS
        values = np.frombuffer(data, np.uint8 if bits else "<" + kind, (count + 7) // 8 if bits else count)
    except (ValueError, TypeError, zlib.error) as error:
        raise InputError(f"A record does not hold the {count:,} values that it claims. Run it again.") from error
    return (np.unpackbits(values, count=count) if bits else values).astype(np.float64)


def is_intact(packed: str) -> bool:
    parts = packed.split(":")
    return len(parts) == 3 and parts[0] in (_BITS, *_TYPES) and parts[1] == _checksum(parts[2])


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"


def _smallest_type(values: np.ndarray) -> str:
    if ((values == 0) | (values == 1)).all():
        return _BITS
    largest = float(np.abs(values).max())
    if largest < 2**31 and (values == values.round()).all():
        return np.result_type(*(np.min_scalar_type(int(end)) for end in (values.min(), values.max()))).str[1:]
    return "f2" if 1e-2 < largest < 6e4 else "f8"
