"""sentence-transformers and model2vec models, from the Hugging Face Hub or a folder."""

import importlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from wordbench import Context, Embedding, InputError, Pretrained, digest_files, parameter

_CHUNK = 1024  # texts between two moves of the progress bar


@dataclass(frozen=True)
class HuggingFace(Pretrained):
    """hf:MODEL for a sentence-transformers or model2vec model, by name or folder. None of its code is run."""

    argument: ClassVar[str | None] = "model"

    model: str
    revision: str = parameter("main", "a branch, tag or commit on the Hub")

    def fingerprint(self) -> str:
        if not self._folder.is_dir():
            return self._settings_folder().name  # the commit
        files = (file for file in sorted(self._folder.rglob("*")) if file.is_file())
        return digest_files(file for file in files if not str(file.relative_to(self._folder)).startswith("."))

    def load(self, context: Context) -> Embedding:
        folder = self._settings_folder()
        try:
            config, modules = (_read_json(folder / name) for name in ("config.json", "modules.json"))
            if foreign := [part["type"] for part in modules if not part["type"].startswith("sentence_transformers.")]:
                raise InputError(f"hf:{self.model} needs its own code ({foreign[0]}), which wordbench never runs.")
            if config.get("model_type") == "model2vec" or (config and "normalize" in config and not modules[2:]):
                return _Static(self._static_model(), context)
            return _Transformer(self._transformer(), context)
        except InputError:
            raise
        except (OSError, ValueError, KeyError, TypeError) as error:
            if "trust_remote_code" in str(error):
                raise InputError(f"hf:{self.model} needs its own code, which wordbench never runs.") from error
            raise self._unavailable(error) from error

    @property
    def _folder(self) -> Path:
        return Path(self.model).expanduser()

    def _settings_folder(self) -> Path:
        """A folder that holds the model's config.json and modules.json, if it has them."""
        if self._folder.is_dir():
            if self.revision != "main":
                raise InputError(f"{self.model} is a folder, which has no revisions. Leave revision= out.")
            return self._folder
        if not re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", self.model):
            raise InputError(f"There is no folder {self.model}. Give a folder, or a name on the Hub: hf:OWNER/MODEL.")
        hub = _extra("huggingface_hub")
        found, failure = [], None
        for name in ("config.json", "modules.json"):
            try:
                found.append(Path(hub.hf_hub_download(self.model, name, revision=self.revision)))
            except Exception as error:  # the client's own errors, and those of its HTTP library
                failure = error
        if not found:
            raise self._unavailable(failure)
        return found[0].parent

    def _static_model(self) -> Any:
        folder = self._folder
        if not folder.is_dir():
            wanted = ["*.json", "*.safetensors", "README.md"]
            folder = _extra("huggingface_hub").snapshot_download(
                self.model, revision=self.revision, allow_patterns=wanted
            )
        return _extra("model2vec").StaticModel.from_pretrained(folder)

    def _transformer(self) -> Any:
        load = _extra("sentence_transformers").SentenceTransformer
        _extra("transformers").utils.logging.disable_progress_bar()
        if self._folder.is_dir():
            return load(str(self._folder), trust_remote_code=False)
        return load(self.model, revision=self.revision, trust_remote_code=False)

    def _unavailable(self, error: Exception | None) -> InputError:
        reason = str(error).strip().partition("\n")[0]
        return InputError(f"Cannot load hf:{self.model} ({reason}). Check the name and the network, or give a folder.")


def _extra(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(f"hf: models need the package {module}. Run: pip install 'wordbench[hf]'") from error


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else {}


class _Static(Embedding):
    """A word is embedded as a text of one word."""

    def __init__(self, model: Any, context: Context) -> None:
        self._model, self._context = model, context

    def embed_words(self, words: Sequence[str]) -> np.ndarray:
        return self.embed_texts(words)

    def embed_texts(self, texts: Sequence[str]) -> np.ndarray:
        # In an order of their own, so that batches and their padding do not depend on the caller's.
        distinct = sorted({"", *texts}, key=lambda text: (len(text), text))
        chunks = []
        with self._context.progress("embedding", len(distinct)) as advance:
            for start in range(0, len(distinct), _CHUNK):
                chunks.append(np.asarray(self._encode(distinct[start : start + _CHUNK]), np.float32))
                advance(len(chunks[-1]))
        row = {text: index for index, text in enumerate(distinct)}
        return np.concatenate(chunks)[[row[text] for text in texts]]

    def _encode(self, texts: list[str]) -> np.ndarray:
        return self._model.encode(texts)


class _Transformer(_Static):
    def _encode(self, texts: list[str]) -> np.ndarray:
        torch = _extra("torch")
        theirs = torch.get_num_threads()
        torch.set_num_threads(self._context.threads)
        try:
            vectors = self._model.encode(texts, batch_size=64, show_progress_bar=False)
        finally:
            torch.set_num_threads(theirs)
        tokenizer = self._model.tokenizer
        if callable(tokenizer):  # all words that are only [UNK] would share one vector
            pieces = tokenizer(texts, add_special_tokens=False, truncation=True)["input_ids"]
            vectors[[set(ids) <= {tokenizer.unk_token_id} for ids in pieces]] = 0
        return vectors
