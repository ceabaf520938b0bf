"""Tiny untrained encoders in Hugging Face's layout, so that no test needs a download."""

from functools import cache
from tempfile import TemporaryDirectory

from tests.support.reviews import FILLER, WORDS


@cache
def _saved(family, layers):
    import torch
    import transformers
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

    words = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", *FILLER, *(word for some in WORDS.values() for word in some)]
    tokenizer = Tokenizer(models.WordLevel({word: id_ for id_, word in enumerate(words)}, "[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    sizes = {
        "hidden_size": 32,
        "num_hidden_layers": layers,
        "num_attention_heads": 2,
        "max_position_embeddings": 66,
    }
    config = transformers.AutoConfig.for_model(family, vocab_size=len(words), pad_token_id=1, **sizes)
    config.intermediate_size = config.hidden_dim = 48
    folder = TemporaryDirectory(prefix="rxpulse-encoder-")
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder.name)
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder.name)
    return folder


def tiny_encoder(family="bert", layers=1):
    """Its folder, which lasts as long as the process."""
    return _saved(family, layers).name
