"""What every source of vectors offers, and how it fails."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


class EmbeddingError(Exception):
    pass


class Rejected(EmbeddingError):
    """The texts may be the cause, so that fewer, shorter or other ones could succeed."""


class Encoder(Protocol):
    def encode(self, texts: Sequence[str], *, wait: bool = False) -> Vectors:
        """Return one unit vector for each text. With `wait`, a busy server is waited for and asked again."""


def unit_vectors(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    if not (np.isfinite(lengths) & (lengths > 0)).all():
        raise Rejected("the model gave a vector that is empty, zero or not a number")
    return vectors / lengths
