"""Loading pretrained encoders. Every Hugging Face quirk lives here."""

from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForMaskedLM,
    AutoTokenizer,
    BertConfig,
    PreTrainedConfig,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)

from noteio.errors import InputError

_DROPOUT_SETTINGS = (
    "hidden_dropout_prob", "attention_probs_dropout_prob", "mlp_dropout", "attention_dropout",
    "dropout",
)  # fmt: skip
_SPECIAL_POSITIONS = 4  # two special tokens, and the two positions that RoBERTa never uses


def _loading_options() -> dict[str, Any]:
    # On a CPU, the fused attention's backward pass is several times slower than plain products.
    attention = {} if torch.cuda.is_available() else {"attn_implementation": "eager"}
    return {"dtype": torch.float32, **attention}


def _without_pooler(encoder: Any) -> Any:
    if getattr(encoder, "pooler", None) is not None:
        encoder.pooler = None
    return encoder


def _config(name: str, dropout: float) -> PreTrainedConfig:
    stored, _ = PreTrainedConfig.get_config_dict(name)
    # Early BioBERT and BlueBERT checkpoints name no architecture.
    is_unnamed_bert = "model_type" not in stored and "hidden_size" in stored
    config = BertConfig.from_dict(stored) if is_unnamed_bert else AutoConfig.from_pretrained(name)
    for setting in _DROPOUT_SETTINGS:
        if hasattr(config, setting):
            setattr(config, setting, dropout)
    return config


def _tokenizer(name: str, config: PreTrainedConfig) -> Any:
    """Bio_ClinicalBERT and BioBERT load as lower-casing, but their vocabularies hold capitals."""
    tokenizer = AutoTokenizer.from_pretrained(name, config=config)
    is_cased = sum(token.istitle() for token in tokenizer.get_vocab()) > len(tokenizer) / 50
    if getattr(tokenizer, "do_lower_case", False) and is_cased:
        return AutoTokenizer.from_pretrained(name, config=config, do_lower_case=False)
    return tokenizer


def load_checkpoint(
    name: str, *, dropout: float, masked_lm: bool = False
) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    """A model and its tokenizer, by hub name or from a folder."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        config = _config(name, dropout)
        if masked_lm and type(config) not in transformers.MODEL_FOR_MASKED_LM_MAPPING:
            raise ValueError(f"{config.model_type} has no masked-language-model head")
        loader = AutoModelForMaskedLM if masked_lm else AutoModel
        model = loader.from_pretrained(name, config=config, **_loading_options())
        return _without_pooler(model), _tokenizer(name, config)
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"cannot load the encoder {name!r}: {cause}") from None


def fast_tokenizer(tokenizer: Any) -> Tokenizer:
    """The part that runs without transformers."""
    return Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())


def build_untrained(config_file: Path, *, dropout: float = 0.0) -> PreTrainedModel:
    encoder: PreTrainedModel = AutoModel.from_config(
        _config(str(config_file), dropout), **_loading_options()
    )
    return _without_pooler(encoder)  # type: ignore[no-any-return]


def longest_window(encoder: PreTrainedModel) -> int | None:
    """None for XLNet, which states no limit."""
    positions = getattr(encoder.config, "max_position_embeddings", -1)
    return positions - _SPECIAL_POSITIONS if positions > 0 else None
