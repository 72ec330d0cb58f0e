"""Labels as text, and as integer codes for counting."""

import unicodedata
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from chainlab.data.trails import Label
from chainlab.datasets.description import some


def tidy_text(label: str) -> str:
    """Make what looks alike one label: no space around it, composed accents, ordinary spaces."""
    return unicodedata.normalize("NFC", label.strip()).replace("\N{NO-BREAK SPACE}", " ")


def tidy(labels: pa.Array) -> pa.Array:
    """`tidy_text` for a column."""
    content = np.frombuffer(labels.buffers()[-1] or b"", np.int8)
    if content.min(initial=127) > ord(" "):  # Neither spaces nor accents, whose bytes are negative.
        return labels
    labels = pc.utf8_trim_whitespace(labels)
    accented = pc.invert(pc.string_is_ascii(labels))
    if not pc.any(accented).as_py():
        return labels
    distinct = pc.dictionary_encode(labels.filter(accented))
    composed = [tidy_text(text) for text in distinct.dictionary.to_pylist()]
    return pc.replace_with_mask(
        labels, accented, pa.array(composed, labels.type).take(distinct.indices)
    )


def encode(labels: pa.ChunkedArray) -> tuple[NDArray[np.int32], list[Label]]:
    """Each label's code, and the distinct labels."""
    if not len(labels):
        return np.empty(0, np.int32), []
    coded = pc.dictionary_encode(labels).combine_chunks()
    return coded.indices.to_numpy(), coded.dictionary.to_pylist()


def look_alikes(labels: Sequence[Label]) -> dict[str, str]:
    """A description's entry for two labels that differ only in case, width or a final point."""
    if not labels or not isinstance(labels[0], str):
        return {}
    texts = pa.array(labels, pa.string())
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pc.utf8_normalize(texts, "NFKC")
    codes = pc.dictionary_encode(pc.utf8_rtrim(pc.utf8_lower(texts), ".")).indices.to_numpy()
    repeated = np.flatnonzero(codes != np.arange(len(codes)))[:1]  # Codes count up until then.
    pair = [labels[at] for at in (*codes[repeated], *repeated)]
    return {"as different labels": some(pair)} if pair else {}
