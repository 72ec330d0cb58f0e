"""Labels as text, and as integer codes for counting."""

import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def tidy_text(label: str) -> str:
    """Make what looks alike one label: no space around it, composed accents, ordinary spaces."""
    return unicodedata.normalize("NFC", label.strip()).replace("\N{NO-BREAK SPACE}", " ")


def tidy(labels: pa.Array) -> pa.Array:
    """`tidy_text` for a column."""
    labels = pc.utf8_trim_whitespace(labels)
    accented = pc.invert(pc.string_is_ascii(labels))
    if not pc.any(accented).as_py():
        return labels
    distinct = pc.dictionary_encode(labels.filter(accented))
    composed = [tidy_text(text) for text in distinct.dictionary.to_pylist()]
    return pc.replace_with_mask(
        labels, accented, pa.array(composed, labels.type).take(distinct.indices)
    )


def encode(labels: pa.ChunkedArray) -> tuple[np.ndarray, list[str]]:
    """Each label's code, and the distinct labels."""
    if not len(labels):
        return np.empty(0, np.int32), []
    coded = pc.dictionary_encode(labels).combine_chunks()
    return coded.indices.to_numpy(), coded.dictionary.to_pylist()
