"""The layers that are tuned, and the heads on top of them. `encoder/src` runs the same in Rust."""

import math
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

WIDTH, ATTENTION_HEADS = 768, 12
RANK = 32
SCHEMES = ["gum", "ontonotes", "litbank"]
TYPES = 10
# A word's vector, its queries and keys, and the hidden layer of a pair.
VECTOR, DOT_PRODUCTS, DOT_SIZE, PAIR = 512, 8, 32, 64
# How many values each of `pair_features` has.
PAIR_FEATURES = [12, 5, 2, 3]


def matmul(a: Tensor, b: Tensor) -> Tensor:
    """NumPy's OpenBLAS is a quarter faster than PyTorch's MKL on AMD processors."""
    return torch.from_numpy(a.detach().numpy() @ b.detach().numpy())


class LowRankProduct(torch.autograd.Function):
    """`inputs @ (weight + up @ down).T`, with no gradient for the large `weight`."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, up: Tensor, down: Tensor) -> Tensor:
        merged = torch.addmm(weight, up, down)
        context.save_for_backward(inputs, merged, up, down)
        return matmul(inputs, merged.T)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, None, Tensor, Tensor]:
        (inputs, merged, up, down), gradient = context.saved_tensors, gradients[0].contiguous()
        return (
            matmul(gradient, merged) if context.needs_input_grad[0] else None,
            None,
            matmul(matmul(inputs, down.T).T, gradient).T,
            matmul(matmul(gradient, up).T, inputs),
        )


class Adapted(nn.Module):
    """A frozen dense layer with a low-rank adapter (LoRA)."""

    def __init__(self, base: dict[str, Tensor], name: str) -> None:
        super().__init__()
        self.name = name
        self.weight, self.bias = base[f"{name}.weight"], base[f"{name}.bias"]
        outputs, inputs = self.weight.shape
        self.up = nn.Parameter(torch.zeros(outputs, RANK))
        self.down = nn.Parameter(torch.empty(RANK, inputs).uniform_(-1, 1) / math.sqrt(inputs))

    def forward(self, inputs: Tensor) -> Tensor:
        return LowRankProduct.apply(inputs, self.weight, self.up, self.down) + self.bias


class Layer(nn.Module):
    """One of RoBERTa's layers, on several windows laid end to end."""

    def __init__(self, base: dict[str, Tensor], name: str) -> None:
        super().__init__()
        self.projections = nn.ModuleList(
            Adapted(base, f"{name}.attention.self.{part}") for part in ["query", "key", "value"]
        )
        self.mix = Adapted(base, f"{name}.attention.output.dense")
        self.widen = Adapted(base, f"{name}.intermediate.dense")
        self.narrow = Adapted(base, f"{name}.output.dense")
        self.norms = [
            [base[f"{name}.{block}.LayerNorm.{part}"] for part in ["weight", "bias"]]
            for block in ["attention.output", "output"]
        ]

    def forward(self, states: Tensor, windows: list[int]) -> Tensor:
        def by_window(projected: Tensor) -> Any:
            return (
                projected.view(1, len(states), ATTENTION_HEADS, -1)
                .transpose(1, 2)
                .split(windows, 2)
            )

        parts = zip(*(by_window(project(states)) for project in self.projections), strict=True)
        attended = [F.scaled_dot_product_attention(*part)[0].transpose(0, 1) for part in parts]
        states = self.add(0, states, self.mix(torch.cat(attended).flatten(1)))
        return self.add(1, states, self.narrow(F.gelu(self.widen(states))))

    def add(self, block: int, states: Tensor, change: Tensor) -> Tensor:
        scale, bias = self.norms[block]
        return F.layer_norm(states + F.dropout(change, 0.1, self.training), [WIDTH], scale, bias)


def pair_features(words: Tensor, numbers: Tensor) -> list[Tensor]:
    """For each two words: their distance in words and in sentences, on a logarithmic scale, whether
    they have one form, and whether they have no speakers, the same or different ones."""

    def distance(places: Tensor, levels: int) -> Tensor:
        bit_length = torch.frexp((places[:, None] - places).abs().float()).exponent
        return bit_length.long().clamp(max=levels - 1)

    sentence, speaker, form = numbers[words].T
    has_speaker = (speaker[:, None] + speaker > 0).long()
    return [
        distance(words, PAIR_FEATURES[0]),
        distance(sentence, PAIR_FEATURES[1]),
        (form[:, None] == form).long(),
        has_speaker + (speaker[:, None] != speaker),
    ]


class Heads(nn.Module):
    """Scores each word as a mention, and each earlier mention as its antecedent."""

    mean: Tensor
    deviation: Tensor

    def __init__(self) -> None:
        super().__init__()
        # RoBERTa has a few huge features, so the input is standardised.
        self.register_buffer("mean", torch.zeros(WIDTH))
        self.register_buffer("deviation", torch.ones(WIDTH))
        self.vector = nn.Linear(WIDTH, VECTOR)
        self.word = nn.Linear(VECTOR, len(SCHEMES) + TYPES)
        self.roles = nn.Linear(VECTOR, 2 * (DOT_PRODUCTS * DOT_SIZE + PAIR))
        self.features = nn.ParameterList(0.1 * torch.randn(size, PAIR) for size in PAIR_FEATURES)
        self.pair = nn.Linear(DOT_PRODUCTS, PAIR)
        # Each scheme's two logits are those of all schemes, plus its own.
        self.link = nn.Linear(PAIR + DOT_PRODUCTS, 2)
        self.own_link = nn.Linear(PAIR + DOT_PRODUCTS, 2 * len(SCHEMES))
        nn.init.zeros_(self.own_link.weight)
        nn.init.zeros_(self.own_link.bias)
        nn.init.constant_(self.link.weight[:, PAIR:], 0.3)
        nn.init.constant_(self.link.bias, -3)

    def vectors(self, states: Tensor) -> Tensor:
        states = F.dropout((states - self.mean) / self.deviation, 0.15, self.training)
        return F.dropout(F.gelu(self.vector(states)), 0.15, self.training)

    def link_layer(self) -> tuple[Tensor, Tensor]:
        weight = self.own_link.weight + self.link.weight.repeat(len(SCHEMES), 1)
        return weight, self.own_link.bias + self.link.bias.repeat(len(SCHEMES))

    def links(self, vectors: Tensor, words: Tensor, numbers: Tensor) -> Tensor:
        """By later mention, earlier mention and scheme: a ranking logit, beside which having no
        antecedent scores 0, and the logit that the two corefer."""
        sizes = [DOT_PRODUCTS * DOT_SIZE, PAIR] * 2
        queries, as_later, keys, as_earlier = self.roles(vectors[words]).split(sizes, 1)
        queries, keys = (it.view(-1, DOT_PRODUCTS, DOT_SIZE) for it in [queries, keys])
        dots = torch.einsum("lhd,ehd->leh", queries, keys) / math.sqrt(DOT_SIZE)
        features = zip(pair_features(words, numbers), PAIR_FEATURES, strict=True)
        inputs = torch.cat([dots, *(F.one_hot(it, size).float() for it, size in features)], 2)
        weights = torch.cat([self.pair.weight.T, *self.features])
        hidden = F.relu(inputs @ weights + (as_later + self.pair.bias)[:, None] + as_earlier)
        return F.linear(torch.cat([hidden, dots], 2), *self.link_layer()).unflatten(2, (-1, 2))


class Network(nn.Module):
    def __init__(self, base: dict[str, Tensor], layers: range) -> None:
        super().__init__()
        self.layers = nn.ModuleList(Layer(base, f"encoder.layer.{number}") for number in layers)
        self.heads = Heads()

    def forward(self, states: Tensor, windows: list[int], spans: Tensor) -> Tensor:
        """Each word's state, which is the mean of its tokens'."""
        for layer in self.layers:
            states = layer(states, windows)
        lengths = spans[:, 1] - spans[:, 0]
        offsets = lengths.cumsum(0) - lengths
        tokens = torch.arange(int(lengths.sum())) + (spans[:, 0] - offsets).repeat_interleave(
            lengths
        )
        return F.embedding_bag(tokens, states, offsets, mode="mean")

    def shipped(self) -> dict[str, Tensor]:
        """The tensors that the Rust side reads."""
        heads, tensors = self.heads, dict[str, Tensor]()
        for module in self.modules():
            if isinstance(module, Adapted):
                tensors |= {f"{module.name}.up": module.up, f"{module.name}.down": module.down}
        weight = heads.vector.weight / heads.deviation
        dense: dict[str, tuple[Tensor, Tensor]] = {
            "vector": (weight, heads.vector.bias - weight.half().float() @ heads.mean),
            "word": (heads.word.weight, heads.word.bias),
            "roles": (heads.roles.weight, heads.roles.bias),
            "pair": (heads.pair.weight, heads.pair.bias),
            "link": heads.link_layer(),
        }
        for name, (weight, bias) in dense.items():
            tensors |= {f"heads.{name}.weight": weight, f"heads.{name}.bias": bias}
        tensors["heads.features"] = torch.cat([*heads.features])
        return {name: tensor.detach().half().contiguous() for name, tensor in tensors.items()}
