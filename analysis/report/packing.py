"""The forms in which content reaches the page. web/packing.js unpacks the arrays."""

import base64
import json
import zlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Json = dict[str, Any]


def pack(numbers: ArrayLike) -> Json:
    """Whole numbers from 0 to 2**53. All lowest bytes come first, then the next: like bytes compress well."""
    values = np.ravel(numbers)
    width = max((int(values.max(initial=0)).bit_length() + 7) // 8, 1)
    planes = b"".join((values >> 8 * place).astype(np.uint8).tobytes() for place in range(width))
    return {"width": width, "packed": base64.b64encode(zlib.compress(planes)).decode()}


def to_json(content: object) -> str:
    """ASCII with no `<` or `>`, so that no name can end the script element that holds it."""
    text = json.dumps(content, separators=(",", ":"), allow_nan=False)
    return text.replace("<", "\\u003c").replace(">", "\\u003e")


def size_of(content: object) -> int:
    return len(to_json(content))
