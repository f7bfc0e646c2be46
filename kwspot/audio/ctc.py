"""Forced alignment with a CTC speech model, from the `models` extra.

A CTC model marks an instant within each letter, and says nothing of where sounds begin and end.
So it settles which stretch is which word, and guides `alignment.align_clip` to the boundaries.
"""

from collections.abc import Sequence

import numpy as np

from kwspot.audio.alignment import word_frames
from kwspot.audio.dtw import warp
from kwspot.audio.pretrained import load_part
from kwspot.terms import SAMPLE_RATE

DEFAULT_MODEL = "facebook/wav2vec2-base-960h"

_SHARPEN = 20  # scales log probabilities so that the costs in `warp` only break ties


class CtcModel:
    """A model with one token a letter, by its hub name or folder."""

    def __init__(self, model: str = DEFAULT_MODEL) -> None:
        self._processor, self._network = (
            load_part(part, model, feature="CTC alignment", example=DEFAULT_MODEL)
            for part in ("AutoProcessor", "AutoModelForCTC")
        )
        vocabulary = self._processor.tokenizer.get_vocab().items()
        self.letters = {token.lower(): at for token, at in vocabulary if token.isalpha()}

    def cores(self, samples: np.ndarray, spellings: Sequence[str]) -> np.ndarray:
        """The time from each word's first letter to its last; NaN if the model has none of them."""
        cores = np.full((len(spellings), 2), np.nan)
        letters = [
            (word, self.letters[letter])
            for word, spelling in enumerate(spellings)
            for letter in spelling.lower()
            if letter in self.letters
        ]
        if not 0 < len(letters) < 25 * len(samples) / SAMPLE_RATE - 2:
            return cores
        # `warp` may skip a state, so a letter gets two, and the model's frames are doubled too.
        scores = np.repeat(self._log_probabilities(samples), 2, axis=0)
        blank = (-1, self._processor.tokenizer.pad_token_id)
        states = [blank, *(state for letter in letters for state in (letter, letter, blank))]
        owners, tokens = np.array(states).T
        words, frames = word_frames(owners[warp(_SHARPEN * scores[:, tokens], owners < 0)])
        cores[words] = frames * len(samples) / SAMPLE_RATE / len(scores)
        return cores

    def _log_probabilities(self, samples: np.ndarray) -> np.ndarray:
        import torch

        inputs = self._processor(samples, sampling_rate=SAMPLE_RATE, return_tensors="pt")
        with torch.inference_mode():
            scores = self._network(**inputs).logits[0].log_softmax(-1).numpy()
        # Where the model hears a word end, in whatever language, counts as a blank.
        tokenizer = self._processor.tokenizer
        between = [tokenizer.pad_token_id, tokenizer.word_delimiter_token_id]
        scores[:, between[0]] = np.logaddexp(*scores[:, between].T)
        return scores
