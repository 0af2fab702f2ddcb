"""A Llama-architecture safetensors model as a 4-bit GGUF file."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from math import prod
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy bfloat16)
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from tqdm import tqdm

from steadyhand.errors import ModelError, UsageError
from steadyhand.jsondata import loads
from steadyhand.models.embedded.cores import usable_cores

Kind = gguf.GGMLQuantizationType

_WEIGHTS_PER_TASK = 1 << 17  # small enough to stay in a core's cache
# llama.cpp knows the ways of splitting text only by name.
_PRE_TOKENIZERS = {("Digits", "ByteLevel"): "smollm", ("ByteLevel",): "gpt-2"}


@dataclass(slots=True, frozen=True)
class _Tensor:
    file: Path
    key: str
    shape: tuple[int, ...]

    @property
    def kind(self) -> Kind:
        if len(self.shape) == 1 or self.shape[1] % 32:  # quantisation works on blocks of 32
            return Kind.F32
        return Kind.Q4_0 if ".layers." in self.key else Kind.Q8_0  # the vocabulary needs more bits


class Source:
    """A downloaded model. Creating one checks its settings, and needs no weights yet."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name, self.folder = name, folder
        with self._reading():
            self.config, self.tokenizer, settings = (
                loads((folder / f"{file}.json").read_bytes())
                for file in ("config", "tokenizer", "tokenizer_config")
            )
            file = folder / "chat_template.jinja"
            self.template = (
                file.read_text(encoding="utf-8") if file.exists() else settings.get("chat_template")
            )
            splitter = self.tokenizer.get("pre_tokenizer") or {}
            steps = tuple(step.get("type") for step in splitter.get("pretokenizers", [splitter]))
        # Anything else would convert without complaint, and then write nonsense.
        rope = self.config.get("rope_scaling") or self.config.get("rope_parameters") or {}
        for detail, supported in {
            "model_type": self.config.get("model_type") == "llama",
            "rope_scaling": rope.get("rope_type", rope.get("type", "default")) == "default",
            "quantization_config": "quantization_config" not in self.config,
            "pre_tokenizer": steps in _PRE_TOKENIZERS,
            "chat_template": isinstance(self.template, str),
        }.items():
            if not supported:
                raise UsageError("embedded.not_convertible", name=name, detail=detail)
        self.pre_tokenizer = _PRE_TOKENIZERS[steps]
        self.rope_theta = rope.get("rope_theta") or self.config.get("rope_theta", 10_000)

    def write_gguf(self, target: Path) -> None:
        """Holds one tensor in memory at a time."""
        with self._reading(), closing(gguf.GGUFWriter(target, "llama")) as writer:
            self._describe_network(writer)
            self._describe_vocabulary(writer)
            tensors = self._describe_tensors(writer)
            writer.write_header_to_file()
            writer.write_kv_data_to_file()
            writer.write_ti_data_to_file()
            total = sum(prod(tensor.shape) for tensor in tensors)
            with (
                ThreadPoolExecutor(usable_cores()) as pool,
                tqdm(total=total, unit="", unit_scale=True, leave=False, disable=None) as bar,
            ):
                for tensor in tensors:
                    weights = self._load(tensor)
                    tasks = min(len(weights), weights.size // _WEIGHTS_PER_TASK + 1)
                    packed = pool.map(partial(_pack, tensor.kind), np.array_split(weights, tasks))
                    writer.write_tensor_data(np.concatenate(list(packed)))
                    bar.update(weights.size)
        with target.open("r+b") as written:  # or a power cut could leave a hollow file in place
            os.fsync(written.fileno())

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (SafetensorError, ValueError, LookupError, TypeError, AttributeError) as error:
            folder = self.folder.parent.parent
            raise ModelError("embedded.bad_source", folder=folder, error=repr(error)) from error

    def _heads(self, projection: str) -> int:
        heads = self.config["num_attention_heads"]
        counts = {"q_proj": heads, "k_proj": self.config.get("num_key_value_heads", heads)}
        return int(counts.get(projection, 0))

    def _describe_network(self, writer: gguf.GGUFWriter) -> None:
        config = self.config
        writer.add_name(self.name)
        writer.add_block_count(config["num_hidden_layers"])
        writer.add_context_length(config["max_position_embeddings"])
        writer.add_embedding_length(config["hidden_size"])
        writer.add_feed_forward_length(config["intermediate_size"])
        writer.add_head_count(self._heads("q_proj"))
        writer.add_head_count_kv(self._heads("k_proj"))
        writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
        writer.add_rope_freq_base(self.rope_theta)
        if size := config.get("head_dim"):
            writer.add_key_length(size)
            writer.add_value_length(size)

    def _describe_vocabulary(self, writer: gguf.GGUFWriter) -> None:
        tokens = [f"[PAD{n}]" for n in range(self.config["vocab_size"])]
        types = [gguf.TokenType.UNUSED] * len(tokens)
        for text, n in self.tokenizer["model"]["vocab"].items():
            tokens[n], types[n] = text, gguf.TokenType.NORMAL
        for added in self.tokenizer["added_tokens"]:
            kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
            tokens[added["id"]], types[added["id"]] = added["content"], kind
        writer.add_tokenizer_model("gpt2")
        writer.add_tokenizer_pre(self.pre_tokenizer)
        writer.add_token_list(tokens)
        writer.add_token_types(types)
        special = gguf.SpecialVocab(self.folder, load_merges=True, n_vocab=len(tokens))
        special.chat_template = self.template
        special.add_to_gguf(writer, quiet=True)

    def _describe_tensors(self, writer: gguf.GGUFWriter) -> list[_Tensor]:
        names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, self.config["num_hidden_layers"])
        tensors = []
        for file in sorted(self.folder.glob("model*.safetensors")):
            with safe_open(file, "np") as stored:
                for key in stored.keys():  # noqa: SIM118  (not a dict)
                    if key.endswith("inv_freq"):  # llama.cpp computes these
                        continue
                    tensor = _Tensor(file, key, tuple(stored.get_slice(key).get_shape()))
                    if not (name := names.get_name(key, try_suffixes=(".weight", ".bias"))):
                        raise KeyError(key)
                    size = prod(gguf.quant_shape_to_byte_shape(tensor.shape, tensor.kind))
                    writer.add_tensor_info(name, tensor.shape, np.dtype("f4"), size, tensor.kind)
                    tensors.append(tensor)
        return tensors

    def _load(self, tensor: _Tensor) -> NDArray[Any]:
        with safe_open(tensor.file, "np") as stored:  # closing it gives the mapped pages back
            weights: NDArray[Any] = stored.get_tensor(tensor.key)
        if heads := self._heads(tensor.key.split(".")[-2]):
            # Each head's rotated pairs are stored as two halves; llama.cpp wants them adjacent.
            order = np.arange(len(weights)).reshape(heads, 2, -1).transpose(0, 2, 1).ravel()
            return weights[order]
        return weights


def _pack(kind: Kind, rows: NDArray[Any]) -> NDArray[Any]:
    rows = rows.astype(np.float32)
    if kind is Kind.F32:
        return rows
    # gguf works through 16 rows at a time; as one long row, numpy gets them all in one go.
    return gguf.quantize(rows.reshape(1, -1), kind).ravel()
