"""Opens a model file as the kind of model that it describes."""

from pathlib import Path
from typing import Any

from hmmlib.beyond import files as beyond
from hmmlib.chain import Chain
from hmmlib.hmm import HMM
from hmmlib.models.files import model_file, read_parameters


def load(path: str | Path) -> Any:
    """The model in a TOML file. Its example observations, if any, are `model.observations`."""
    with model_file(path) as document:
        if document.keys() & beyond.OWN_KEYS:
            return beyond.from_document(document)
        if "emission" not in document:
            return Chain.from_document(document)
        title = str(document.get("title", ""))
        return HMM.of(read_parameters(document), title, document.get("observations"))
