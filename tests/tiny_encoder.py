"""Small random encoders, built from a config so that tests download nothing."""

import string

import essays


def save_tiny_encoder(folder, kind="bert", **settings):
    import torch
    import transformers

    lists = [*essays.TOPICS.values(), essays.PLAIN, essays.RICH, essays.VERBS, essays.LINKS]
    letters = [prefix + letter for letter in string.ascii_lowercase for prefix in ("", "##")]
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *".,", *letters, "the", "our", "is"]
    vocabulary = {word: index for index, word in enumerate(words + " ".join(lists).split())}
    sizes = {"vocab_size": len(vocabulary), "max_position_embeddings": 160, "pad_token_id": 0}
    sizes |= {"hidden_size": 16, "num_attention_heads": 2, "num_hidden_layers": 2}
    sizes["hidden_dim" if kind == "distilbert" else "intermediate_size"] = 32
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **sizes | settings)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    return folder


def save_tiny_longformer(folder):
    """It reads 1,024 tokens. Its weights are large enough for a wrong attention mask to show."""
    sizes = {"attention_window": [32, 64], "max_position_embeddings": 1026}
    return save_tiny_encoder(folder, "longformer", initializer_range=0.3, **sizes)
