import json

import numpy as np
import pytest
from safetensors.numpy import save_file

from indexer.embedding.local_model import LocalModel
from indexer.embedding.protocol import EmbeddingError

WORDS = {"?": [1, 1, -1, -1], "cat": [1, -1, 1, -1], "dog": [1, -1, -1, 1]}


def write(folder, name, content):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(json.dumps(content))


@pytest.fixture
def folder(tmp_path):
    """It holds a model without layers, so each token keeps its word's vector."""
    weights = {
        "word_embeddings.weight": list(WORDS.values()),
        "position_embeddings.weight": np.zeros((3, 4)),
        "token_type_embeddings.weight": np.zeros((1, 4)),
        "LayerNorm.weight": np.ones(4),
        "LayerNorm.bias": np.zeros(4),
    }
    tensors = {f"embeddings.{name}": np.array(values, np.float16) for name, values in weights.items()}
    save_file(tensors, tmp_path / "model.safetensors")
    sizes = {"num_hidden_layers": 0, "num_attention_heads": 1, "max_position_embeddings": 3, "layer_norm_eps": 1e-12}
    write(tmp_path, "config.json", {"model_type": "bert", "hidden_act": "gelu", **sizes})
    vocabulary = {"type": "WordLevel", "vocab": {word: n for n, word in enumerate(WORDS)}, "unk_token": "?"}
    write(tmp_path, "tokenizer.json", {"version": "1.0", "model": vocabulary, "pre_tokenizer": {"type": "Whitespace"}})
    write(tmp_path, "modules.json", [{"type": "sentence_transformers.models.Pooling", "path": "1_Pooling"}])
    write(tmp_path, "1_Pooling/config.json", {"pooling_mode": "mean"})
    return tmp_path


@pytest.mark.parametrize(
    ("name", "content", "wanted"),
    [
        ("1_Pooling/config.json", {"pooling_mode_mean_tokens": True}, [3, -1, -1, -1]),
        ("1_Pooling/config.json", {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, WORDS["cat"]),
        ("1_Pooling/config.json", {"pooling_mode": "max"}, [1, 1, 1, 1]),
        ("sentence_bert_config.json", {"max_seq_length": 2}, [1, -1, 0, 0]),
        ("sentence_bert_config.json", {"do_lower_case": True}, [3, -3, -1, 1]),
        ("tokenizer_config.json", {"model_max_length": 1}, WORDS["cat"]),
    ],
)
def test_a_models_own_settings_are_followed(folder, name, content, wanted):
    write(folder, name, content)
    vector = LocalModel(str(folder)).encode(["cat dog DOG cat cat"])[0]
    assert vector == pytest.approx(wanted / np.linalg.norm(wanted), abs=1e-6)


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("model.safetensors", None, "it has no model.safetensors"),
        ("model.safetensors", "damaged", "header"),
        ("config.json", {"model_type": "mpnet"}, "mpnet"),
        ("modules.json", [{"type": "sentence_transformers.models.Dense", "path": "2_Dense"}], "Dense"),
        ("1_Pooling/config.json", {"pooling_mode_lasttoken": True}, "lasttoken"),
    ],
)
def test_an_unusable_model_is_refused_with_advice(folder, name, content, reason):
    write(folder, name, content)
    if content is None:
        (folder / name).unlink()
    with pytest.raises(EmbeddingError, match=f"{reason}.*KB_EMBEDDING_URL"):
        LocalModel(str(folder))


def test_a_real_model_gives_the_vectors_that_sentence_transformers_does(real_model):
    vectors = LocalModel(real_model).encode(["升级后无法启动", "out of memory " * 100])
    wanted = [[-0.0375, -0.0419, 0.0828, 0.0396], [0.0847, 0.073, 0.0646, 0.0236]]
    assert vectors[:, :4] == pytest.approx(np.array(wanted), abs=5e-4)
