"""Run a BERT encoder with NumPy. It takes only a few matrix products, which don't justify installing PyTorch."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from indexer.embedding.protocol import Vectors

_WORDS = "embeddings.word_embeddings.weight"


class Bert:
    def __init__(self, config: Mapping[str, Any], weights: Path) -> None:
        kind = (config["model_type"], config.get("hidden_act"), config.get("position_embedding_type", "absolute"))
        if kind != ("bert", "gelu", "absolute"):
            raise ValueError(f"it is a {kind[0]} model, and only standard BERT models are run here")
        self._layers, self._heads = config["num_hidden_layers"], config["num_attention_heads"]
        self._epsilon = config["layer_norm_eps"]
        file: Any = safe_open(weights, "numpy")
        # The words are most of a multilingual model, so they stay in the mapped file, which processes share.
        self._words = file.get_slice(_WORDS)
        self._weights = {name: np.asarray(file.get_tensor(name), np.float32) for name in set(file.keys()) - {_WORDS}}

    def states(self, texts: Sequence[Sequence[int]]) -> list[Vectors]:
        """Return a vector for each token of each text. The texts are laid end to end, so none needs padding."""
        starts = np.cumsum([len(tokens) for tokens in texts])[:-1]
        positions = np.concatenate([np.arange(len(tokens)) for tokens in texts])
        state = np.array([self._words[token] for tokens in texts for token in tokens], np.float32)
        state += self._weights["embeddings.position_embeddings.weight"][positions]
        state += self._weights["embeddings.token_type_embeddings.weight"][0]
        state = self._normalise("embeddings", state)
        for number in range(self._layers):
            layer = f"encoder.layer.{number}"
            parts = [self._linear(f"{layer}.attention.self.{part}", state) for part in ("query", "key", "value")]
            attended = np.concatenate([self._attend(text) for text in np.split(np.stack(parts), starts, axis=1)])
            state += self._linear(f"{layer}.attention.output.dense", attended)
            state = self._normalise(f"{layer}.attention.output", state)
            state += self._linear(f"{layer}.output.dense", _gelu(self._linear(f"{layer}.intermediate.dense", state)))
            state = self._normalise(f"{layer}.output", state)
        return np.split(state, starts)

    def _attend(self, text: Vectors) -> Vectors:
        tokens = text.shape[1]
        query, key, value = text.reshape(3, tokens, self._heads, -1).swapaxes(1, 2)
        scores = query @ key.swapaxes(1, 2) * query.shape[2] ** -0.5
        shares = np.exp(scores - scores.max(axis=2, keepdims=True))
        return (shares @ value / shares.sum(axis=2, keepdims=True)).swapaxes(0, 1).reshape(tokens, -1)

    def _linear(self, name: str, state: Vectors) -> Vectors:
        return state @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _normalise(self, name: str, state: Vectors) -> Vectors:
        state = (state - state.mean(axis=1, keepdims=True)) / np.sqrt(state.var(axis=1, keepdims=True) + self._epsilon)
        return state * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]


def _gelu(x: Vectors) -> Vectors:
    """This is the approximation that BERT's authors used, since NumPy has no error function."""
    return 0.5 * x * (1 + np.tanh(x * (0.7978845608 + 0.0356774081 * x * x)))
