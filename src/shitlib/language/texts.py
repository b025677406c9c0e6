"""Whatever holds the user's texts, as the one run of UTF-8 that the compiled loops read."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa

from shitlib.errors import ShitlibError
from shitlib.language.kernels import Array

Texts = Iterable[str | None]
# Costs are summed in 32 bits, and a text is held in memory about ten times over while it is read.
LONGEST_TEXT = 16_000_000


def _mend(text: object) -> bytes | None:
    if isinstance(text, str):
        return text.encode(errors="replace")
    if pd.api.types.is_number(text) or text is None or text is pd.NA or text is pd.NaT:
        return None
    raise ShitlibError(f"Texts must be strings, but one is of type {type(text).__name__}.")


def utf8(texts: Texts) -> tuple[Array, Array]:
    """The bytes, and the offset of each text in them. One string is one text; a missing one is empty."""
    if isinstance(texts, pd.DataFrame):
        raise ShitlibError("Pass one column of texts, such as table['headline'], not a whole table.")
    if not isinstance(texts, list | pd.Series):
        texts = [texts] if isinstance(texts, str) else list(texts)
    try:
        array = pa.array(texts, pa.large_string(), from_pandas=True)
    except (pa.ArrowException, UnicodeError, TypeError):
        array = pa.array([_mend(text) for text in texts], pa.large_string())
    if array.type != pa.large_string():
        array = array.cast(pa.large_string())
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    if array.null_count:
        array = array.fill_null("")
    _, bounds, content = array.buffers()
    data = np.frombuffer(content or b"", np.uint8)
    offsets = np.frombuffer(bounds, np.int64, len(array) + 1, 8 * array.offset)
    if len(data) > LONGEST_TEXT and np.diff(offsets).max(initial=0) > LONGEST_TEXT:
        raise ShitlibError(f"A text is longer than {LONGEST_TEXT:,} bytes; pass its paragraphs instead.")
    # numba would compile the loops once more for arrays that can be written to.
    data.flags.writeable = offsets.flags.writeable = False
    return data, offsets
