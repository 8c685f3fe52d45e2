"""Loading pretrained encoders. Every Hugging Face quirk lives here."""

from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedModel

from noteio.errors import InputError

_DROPOUT_SETTINGS = ("hidden_dropout_prob", "mlp_dropout", "dropout")
_ATTENTION_DROPOUT_SETTINGS = ("attention_probs_dropout_prob", "attention_dropout")


def _attention() -> dict[str, Any]:
    # On a CPU, the fused kernel's backward pass is several times slower than plain products.
    return {} if torch.cuda.is_available() else {"attn_implementation": "eager"}


def _without_pooler(encoder: PreTrainedModel) -> PreTrainedModel:
    if getattr(encoder, "pooler", None) is not None:
        encoder.pooler = None  # type: ignore[assignment]
    return encoder


def load_pretrained(name: str, *, dropout: float) -> tuple[PreTrainedModel, Tokenizer]:
    """An encoder and its tokenizer, by hub name or from a folder."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        config = AutoConfig.from_pretrained(name)
        for setting in (*_DROPOUT_SETTINGS, *_ATTENTION_DROPOUT_SETTINGS):
            if hasattr(config, setting):
                setattr(config, setting, dropout)
        encoder = AutoModel.from_pretrained(
            name, config=config, dtype=torch.float32, **_attention()
        )
        tokenizer = AutoTokenizer.from_pretrained(name).backend_tokenizer
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"cannot load the encoder {name!r}: {cause}") from None
    return _without_pooler(encoder), tokenizer


def build_untrained(config_file: Path) -> PreTrainedModel:
    return _without_pooler(
        AutoModel.from_config(AutoConfig.from_pretrained(config_file), **_attention())
    )
