"""Load a model that was saved for sentence-transformers, from a folder or from Hugging Face."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from huggingface_hub import snapshot_download
from tokenizers import Tokenizer, Truncation

from indexer.embedding.bert import Bert
from indexer.embedding.protocol import EmbeddingError, Vectors, unit_vectors

_NEEDED = ("config.json", "tokenizer.json", "model.safetensors")
_WANTED = [*_NEEDED, "modules.json", "sentence_bert_config.json", "tokenizer_config.json", "*Pooling/config.json"]
_POOLINGS: dict[str, Callable[[Vectors], Vectors]] = {
    "cls": lambda states: states[0],
    "max": lambda states: states.max(axis=0),
    "mean": lambda states: states.mean(axis=0),
}
_TEXTS_AT_ONCE = 8  # More would not fit in the processor's cache.


class LocalModel:
    def __init__(self, name: str) -> None:
        try:
            self._load(_folder(name))
            self.encode(["test"])  # Weights that are missing or have the wrong shape show only in use.
        except Exception as error:  # The libraries' errors have no narrower class in common.
            reason = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise EmbeddingError(
                f"can't load the model {name}: {reason}. Set KB_EMBEDDING_MODEL to the full name or the folder of a "
                f"BERT model with {', '.join(_NEEDED)}, or serve any other model at KB_EMBEDDING_URL"
            ) from error

    def _load(self, folder: Path) -> None:
        if missing := _missing(folder):
            raise ValueError(f"it has no {' or '.join(missing)}")
        config, options = _json(folder / "config.json"), _json(folder / "sentence_bert_config.json")
        self._pool = _pooling(folder)
        self._bert = Bert(config, folder / "model.safetensors")
        self._lower_case = options.get("do_lower_case")
        positions = config["max_position_embeddings"]
        length = options.get("max_seq_length") or _json(folder / "tokenizer_config.json").get("model_max_length")
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=min(length or positions, positions))
        self._tokenizer = tokenizer.compile()

    def encode(self, texts: Sequence[str], *, wait: bool = False) -> Vectors:
        tokens = [self._tokenizer.encode(text.lower() if self._lower_case else text).ids for text in texts]
        groups = (tokens[start : start + _TEXTS_AT_ONCE] for start in range(0, len(tokens), _TEXTS_AT_ONCE))
        return unit_vectors(np.array([self._pool(text) for group in groups for text in self._bert.states(group)]))


def _folder(name: str) -> Path:
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    if folder.is_absolute() or name.startswith("."):
        raise ValueError("there is no such folder")
    # A copy that is here already needs no network, and is the one that made the stored vectors.
    with suppress(OSError):
        folder = Path(snapshot_download(name, allow_patterns=_WANTED, local_files_only=True))
        if not _missing(folder):
            return folder
    return Path(snapshot_download(name, allow_patterns=_WANTED))


def _missing(folder: Path) -> list[str]:
    return [name for name in _NEEDED if not (folder / name).exists()]


def _json(file: Path) -> Any:
    return orjson.loads(file.read_bytes()) if file.exists() else {}


def _pooling(folder: Path) -> Callable[[Vectors], Vectors]:
    steps = {step["type"].rpartition(".")[2]: step["path"] for step in _json(folder / "modules.json")}
    if others := steps.keys() - {"Transformer", "Pooling", "Normalize"}:
        raise ValueError(f"its {' and '.join(sorted(others))} step is not supported")
    if "Pooling" not in steps:
        return _POOLINGS["mean"]
    config = orjson.loads((folder / steps["Pooling"] / "config.json").read_bytes())
    # A model either names its mode, or has a flag for each mode, such as pooling_mode_cls_token.
    flags = [key.split("_")[2] for key, chosen in config.items() if key.startswith("pooling_mode_") and chosen]
    if (mode := str(config.get("pooling_mode") or "+".join(flags))) not in _POOLINGS:
        raise ValueError(f"its pooling, {mode}, is not supported")
    return _POOLINGS[mode]
