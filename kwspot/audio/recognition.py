"""Speech recognition with Whisper, from the `models` extra."""

from collections.abc import Iterable
from functools import cache
from itertools import islice
from typing import Any

import numpy as np

from kwspot.audio.pretrained import load_part
from kwspot.errors import KwspotError
from kwspot.terms import SAMPLE_RATE

# The smaller ones get too many words wrong outside English, and the larger ones need a GPU.
DEFAULT_MODEL = "openai/whisper-small"

_BATCH = 4
_TOKENS_PER_SECOND = 30  # enough for Hindi; it stops the decoder when it loops


class UnknownToModelError(KwspotError):
    """The model was not trained on a language."""


def check_model(model: str) -> None:
    """Refuse, before any audio is decoded, a model that cannot be had or is not Whisper."""
    kind = _fetch("AutoConfig", model).model_type
    if kind != "whisper":
        raise KwspotError(f"--asr {model}: this is a {kind} model. Give a Whisper model.")


def transcribe(
    clips: Iterable[np.ndarray], language: str, *, model: str = DEFAULT_MODEL
) -> list[str]:
    """What `model`, a hub name or a folder, hears in each 16 kHz clip of up to 30 seconds."""
    processor, network = _load(model)
    known = getattr(network.generation_config, "lang_to_id", None)
    if f"<|{language}|>" not in (known or ["<|en|>"]):
        raise UnknownToModelError(f"{model} does not know the language '{language}'")
    prompt = {"language": language, "task": "transcribe"} if known else {}
    texts: list[str] = []
    waiting = iter(clips)
    while batch := list(islice(waiting, _BATCH)):
        heard = processor(batch, sampling_rate=SAMPLE_RATE, return_tensors="pt")
        features = heard.input_features.to(network.device, network.dtype)
        limit = min(8 + _TOKENS_PER_SECOND * max(map(len, batch)) // SAMPLE_RATE, 400)
        tokens = network.generate(features, max_new_tokens=limit, do_sample=False, **prompt)
        texts += processor.batch_decode(tokens, skip_special_tokens=True)
    return [text.strip() for text in texts]


@cache
def _load(model: str) -> tuple[Any, Any]:
    network = _fetch("WhisperForConditionalGeneration", model)
    import torch

    device = "cuda" if torch.cuda.is_available() else "cpu"
    return _fetch("WhisperProcessor", model), network.to(device)


def _fetch(part: str, model: str) -> Any:
    return load_part(part, model, feature="--asr", example=DEFAULT_MODEL)
