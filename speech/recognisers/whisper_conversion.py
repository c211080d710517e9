"""Turns OpenAI's published Whisper weights into an int8 CTranslate2 model, without torch."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path

from speech.models import fetch_model, need_room
from speech.protocols import SpeechError

_FORMAT = 1
_FILES = ("config.json", "preprocessor_config.json", "tokenizer.json", "model.safetensors")


def is_converted(size: str) -> bool:
    return _folder(size).is_dir()


def converted_model(size: str) -> Path:
    """The folder of the converted `openai/whisper-SIZE`, which exists whole or not at all."""
    folder = _folder(size)
    if folder.is_dir():
        return folder
    sources = {name: fetch_model(f"openai/whisper-{size}", name) for name in _FILES}
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.is_dir():
                _make(sources, folder)
    except OSError as error:
        cause = error.strerror or "it could not be written"
        raise SpeechError(
            f"Cannot store the speech model: {cause}. Make room in {folder.parent}."
        ) from error
    return folder


def _folder(size: str) -> Path:
    return user_cache_path("handoff", appauthor=False) / f"whisper-{size}-int8-v{_FORMAT}"


def _make(sources: dict[str, Path], folder: Path) -> None:
    partial = folder.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    # Each weight of four bytes becomes one.
    need_room(folder.parent, sources["model.safetensors"].stat().st_size // 4)
    partial.mkdir()
    try:
        _convert(sources, partial)
        for path in partial.iterdir():
            # Or a power cut could leave the finished name on unfinished files.
            with path.open("r+b") as file:
                os.fsync(file.fileno())
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _convert(sources: dict[str, Path], target: Path) -> None:
    from ctranslate2.specs import WhisperSpec
    from safetensors import SafetensorError
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    try:
        config = json.loads(sources["config.json"].read_bytes())
        filters = json.loads(sources["preprocessor_config.json"].read_bytes())["mel_filters"]
        weights = load_file(sources["model.safetensors"])
    except (ValueError, SafetensorError) as error:
        raise SpeechError(
            f"The downloaded speech model is damaged. Delete {sources['config.json'].parents[2]}."
        ) from error
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    _fill(spec, weights)
    tokenizer = Tokenizer.from_file(str(sources["tokenizer.json"]))
    spec.register_vocabulary([tokenizer.id_to_token(i) for i in range(config["vocab_size"])])
    spec.config.suppress_ids = config["suppress_tokens"]
    spec.config.suppress_ids_begin = config["begin_suppress_tokens"]
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    shutil.copyfile(sources["tokenizer.json"], target / "tokenizer.json")
    np.save(target / "mel_filters.npy", np.array(filters, np.float32))


def _fill(spec: Any, weights: dict[str, Any]) -> None:
    def linear(target: Any, *names: str) -> None:
        # CTranslate2 fuses projections that share an input. The key projection has no bias.
        parts = [weights[f"{name}.weight"] for name in names]
        target.weight = np.concatenate(parts)
        target.bias = np.concatenate(
            [
                weights.get(f"{name}.bias", np.zeros(len(part), part.dtype))
                for name, part in zip(names, parts, strict=True)
            ]
        )

    def norm(target: Any, name: str) -> None:
        target.gamma, target.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(target: Any, name: str, *groups: str) -> None:
        norm(target.layer_norm, f"{name}_layer_norm")
        for projection, group in zip(target.linear, (*groups, "out"), strict=True):
            linear(projection, *(f"{name}.{part}_proj" for part in group.split()))

    for stack, prefix in ((spec.encoder, "model.encoder"), (spec.decoder, "model.decoder")):
        stack.position_encodings.encodings = weights[f"{prefix}.embed_positions.weight"]
        norm(stack.layer_norm, f"{prefix}.layer_norm")
        for index, layer in enumerate(stack.layer):
            name = f"{prefix}.layers.{index}"
            attention(layer.self_attention, f"{name}.self_attn", "q k v")
            if stack is spec.decoder:
                attention(layer.attention, f"{name}.encoder_attn", "q", "k v")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
    linear(spec.encoder.conv1, "model.encoder.conv1")
    linear(spec.encoder.conv2, "model.encoder.conv2")
    spec.decoder.embeddings.weight = weights["model.decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = weights["model.decoder.embed_tokens.weight"]
