"""Load the parts of a Hugging Face model, with the `models` extra."""

from typing import Any

from kwspot.errors import KwspotError, MissingExtraError


def load_part(part: str, model: str, *, feature: str, example: str) -> Any:
    """`model`, a hub name or a folder, as the transformers class `part` loads it.

    Errors name the `feature` that wanted it, and give an `example` of a model that would do.
    """
    try:
        import torch  # noqa: F401 (transformers imports without it, and fails later)
        import transformers
    except ModuleNotFoundError as error:
        raise MissingExtraError(feature, "models") from error
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return getattr(transformers, part).from_pretrained(model)
    except (OSError, ValueError) as error:
        advice = f"Give a model's folder, or a hub name such as {example}."
        raise KwspotError(f"{feature} cannot load the model {model}. {advice}") from error
