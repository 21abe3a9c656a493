"""What outputs call a coder."""

import json
from typing import Any

from ..coders.registry import coder_to_json
from ..core.coder import Coder

_OWN_OPTIONS = {"exact", "intensities", "seed", "device"}  # outputs give these apart, if they matter
_WORDS = {"grammar": "paper's grammar coder", "patch": "paper's patch coder", "tiles": "tile coder"}


def coder_name(coder: Coder[Any]) -> str:
    """The name that `--coder` takes, such as context,depth=4. A user's coder is named module:Class."""
    saved = coder_to_json(coder)
    if "class" in saved:
        return str(saved["class"])
    usual = coder_to_json(type(coder)())
    changed = [name for name in saved if saved[name] != usual.get(name) and name not in _OWN_OPTIONS]
    return ",".join([saved["name"], *(f"{name}={json.dumps(saved[name])}" for name in changed)])


def coder_label(coder: Coder[Any]) -> str:
    """The coder's name in words, for a sentence or a figure."""
    name, _, settings = coder_name(coder).partition(",")
    words = f"coder {name}" if ":" in name else _WORDS.get(name, f"{name} coder")
    return f"{words} ({settings})" if settings else words
