"""Writes what `parity.rs` compares with: two tiny random models, and PyTorch's outputs.

It needs `pip install torch transformers`.
"""

import hashlib
import json
import sys
from pathlib import Path

import tokenizers
import torch
import transformers
from safetensors.torch import save_file

HERE = Path(__file__).parent
sys.path.append(str(HERE.parents[1] / "examples/build_models"))
import network  # noqa: E402

# As `parity.rs` has them: each sentence's speaker, and its words.
SENTENCES = [
    ("Ada", "I lost my friend 's key , Bo ."),
    ("Bo", "Then I found your key ( naïvely ) here !"),
]
TEXT = " Ada: I lost my friend's key, Bo. Bo: Then I found your key (naïvely) here!"
SIZES = {"hidden_size": 32, "intermediate_size": 48, "num_attention_heads": 2}


def tiny(name, model, tokenizer, processor):
    folder = HERE / "fixtures" / name
    for parameter in model.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    model.save_pretrained(folder)
    tokenizer.post_processor = processor
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    return folder


def states(name, layers):
    """The tokens of TEXT, and the first values of each one's state after so many layers."""
    tokenizer = transformers.PreTrainedTokenizerFast.from_pretrained(name)
    model = transformers.AutoModel.from_pretrained(name).eval()
    tokens = tokenizer(TEXT).input_ids
    hidden = model(torch.tensor([tokens]), output_hidden_states=True).hidden_states[layers][0]
    return {"tokens": tokens, "states": hidden[:, :32].flatten()}, hidden


def tuned(folder):
    """Random adapters on the second layer, and what they and the heads make of TEXT."""
    network.WIDTH, network.ATTENTION_HEADS, network.RANK = 32, 2, 4
    base = transformers.AutoModel.from_pretrained(folder).state_dict()
    model = network.Network(base, range(1, 2)).eval()
    for parameter in model.parameters():
        parameter.data = (parameter.data + 0.05 * torch.randn_like(parameter)).half().float()
    model.heads.mean += 0.25
    checksum = hashlib.sha256((folder / "model.safetensors").read_bytes()).hexdigest()
    metadata = {"version": "1", "layers": "2", "base_sha256": checksum}
    save_file(model.shipped(), HERE / "fixtures/adapters.safetensors", metadata)

    tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    offsets, spans, numbers, forms, end = tokenizer.encode(TEXT).offsets, [], [], {}, 0
    for number, (speaker, words) in enumerate(SENTENCES):
        end = TEXT.index(f"{speaker}:", end) + len(speaker) + 1
        for word in words.split():
            start, end = end, TEXT.index(word, end) + len(word)
            inside = [at for at, it in enumerate(offsets) if start < it[1] <= end]
            spans.append([inside[0], inside[-1] + 1])
            numbers.append([number, number + 1, forms.setdefault(word.lower(), len(forms))])
    hidden = states(folder, 1)[1]
    vectors = model.heads.vectors(model(hidden, [len(hidden)], torch.tensor(spans)))
    links = model.heads.links(vectors, torch.arange(len(spans)), torch.tensor(numbers))
    later, earlier = torch.tril_indices(len(spans), len(spans), -1)
    return {
        "mentions": model.heads.word(vectors)[:, 1],
        "links": links[later, earlier, 1].flatten(),
    }


torch.manual_seed(0)
torch.set_grad_enabled(False)
sample = (HERE.parents[1] / "sample/train.conllu").read_text().splitlines()
corpus = [line.removeprefix("# text =") for line in sample if line.startswith("# text =")]
pieces = tokenizers.BertWordPieceTokenizer()
pieces.train_from_iterator(corpus, vocab_size=200)
config = transformers.BertConfig(
    vocab_size=200, num_hidden_layers=2, max_position_embeddings=128, **SIZES
)
processor = tokenizers.processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
bert = tiny("bert", transformers.BertModel(config), pieces, processor)

pairs = tokenizers.ByteLevelBPETokenizer()
pairs.train_from_iterator(corpus, vocab_size=400, special_tokens=["<s>", "<pad>", "</s>"])
config = transformers.RobertaConfig(
    vocab_size=400, num_hidden_layers=2, max_position_embeddings=130, layer_norm_eps=1e-5, **SIZES
)
processor = tokenizers.processors.RobertaProcessing(
    ("</s>", 2), ("<s>", 0), trim_offsets=False, add_prefix_space=False
)
roberta = tiny("roberta", transformers.RobertaForMaskedLM(config), pairs, processor)

expected = {
    "bert": states(bert, 2)[0],
    "roberta": states(roberta, 2)[0],
    "FacebookAI/roberta-base": states("FacebookAI/roberta-base", 9)[0],
    "sentence-transformers/all-MiniLM-L6-v2": states("sentence-transformers/all-MiniLM-L6-v2", 5)[
        0
    ],
    "tuned": tuned(roberta),
}
rounded = json.dumps(expected, default=lambda tensor: [round(it, 4) for it in tensor.tolist()])
(HERE / "fixtures/expected.json").write_text(rounded + "\n")
