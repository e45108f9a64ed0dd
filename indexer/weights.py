"""The weights that `bench/fit_weights.py` fits."""

from functools import cache
from importlib.resources import files

import orjson


@cache
def fitted(model: str) -> dict[str, float]:
    return orjson.loads((files("indexer") / "data" / "weights.json").read_bytes())[model]
