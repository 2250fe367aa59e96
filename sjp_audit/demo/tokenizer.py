"""The demo models' tokenizer: whole words in lower case, with all digits alike."""

from collections.abc import Iterable

from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import PreTrainedTokenizerFast

_SPECIAL_TOKENS = {"pad_token": "[PAD]", "unk_token": "[UNK]", "cls_token": "[CLS]", "sep_token": "[SEP]"}


def build_tokenizer(texts: Iterable[str], max_length: int) -> PreTrainedTokenizerFast:
    normalizer = normalizers.Sequence(
        [normalizers.NFKC(), normalizers.Lowercase(), normalizers.Replace(Regex(r"\d"), "0")]
    )
    splitter = pre_tokenizers.BertPreTokenizer()
    chunks = " ".join({chunk for text in texts for chunk in text.split()})
    # Sorted here, because the library's trainers do not promise the same numbering in every run.
    words = sorted({word for word, _ in splitter.pre_tokenize_str(normalizer.normalize_str(chunks))})
    numbers = {token: number for number, token in enumerate([*_SPECIAL_TOKENS.values(), *words])}

    tokenizer = Tokenizer(models.WordLevel(numbers, unk_token="[UNK]"))
    tokenizer.normalizer = normalizer
    tokenizer.pre_tokenizer = splitter
    tokenizer.post_processor = processors.TemplateProcessing(
        single="[CLS] $A [SEP]", special_tokens=[(token, numbers[token]) for token in ("[CLS]", "[SEP]")]
    )
    return PreTrainedTokenizerFast(  # type: ignore[no-untyped-call]
        tokenizer_object=tokenizer, model_max_length=max_length, **_SPECIAL_TOKENS
    )
