"""Tunes RoBERTa's adapters and heads on the examples that `build_models --accurate` writes.

It needs `pip install torch numpy safetensors`. A stage that is stopped resumes where it was.
"""

import argparse
import hashlib
import random
import time
from collections.abc import Iterator
from pathlib import Path

import torch
import torch.nn.functional as F
from network import SCHEMES, WIDTH, Heads, Network
from safetensors.torch import load_file, save_file
from torch import Tensor

Example = dict[str, Tensor]

# Each stage's starting point, which is the mean of some earlier stages, and its epochs. The two
# halves score the documents that they have not seen, for the networks and the agent to train on.
HALF_EPOCHS = ["gum gap", "swapped excerpt", "gum"]
STAGES = {
    "warm-up": ([], ["litbank"]),
    "half-0": (["warm-up"], HALF_EPOCHS),
    "half-1": (["warm-up"], HALF_EPOCHS),
    "whole": (
        ["half-0", "half-1"],
        [
            "swapped",
            "gum gap",
            "swapped excerpt",
            "gum jobs gapjobs",
            "swapped jobs excerpt",
            "gum gapjobs",
        ],
    ),
}
LEARNING_RATE = 1e-3
# Short examples are batched up to this many tokens.
BATCH_TOKENS = 700
# GAP and LitBank mark some mentions only, so they teach nothing about the other words.
PARTLY_MARKED = {"gap": 3.0, "gapjobs": 3.0, "litbank": 1.0}
SCHEME_WEIGHTS = {"gum": 1.0, "ontonotes": 0.5, "litbank": 1.0}
# Calibration shrinks logits by this factor at a time.
COOLING = 0.93
PAIRWISE_WEIGHT, TYPE_WEIGHT = 0.1, 0.3


def read(path: Path) -> Iterator[Example]:
    """LitBank's long texts come two windows at a time, which makes for more steps."""
    example = {name: it if name == "states" else it.long() for name, it in load_file(path).items()}
    states, windows = example.pop("states").view(-1, WIDTH), example.pop("windows")
    example["spans"], example["numbers"] = (
        example["spans"].view(-1, 2),
        example["numbers"].view(-1, 3),
    )
    corpus, start = path.name.split("-")[0], 0
    for part in windows.split(2 if corpus == "litbank" else len(windows)):
        end = start + int(part.sum())
        is_inside = (start <= example["spans"][:, 0]) & (example["spans"][:, 0] < end)
        own = {name: it[is_inside] for name, it in example.items()}
        own |= {"states": states[start:end], "windows": part, "spans": own["spans"] - start}
        yield own | (
            {"weight": torch.tensor(PARTLY_MARKED[corpus])} if corpus in PARTLY_MARKED else {}
        )
        start = end


def batches(folder: Path, epoch: str, half: str, rng: random.Random) -> list[list[Example]]:
    result: list[list[Example]] = []
    for corpus in epoch.split():
        examples = [it for path in sorted(folder.glob(f"{corpus}-{half}-*")) for it in read(path)]
        rng.shuffle(examples)
        tokens = BATCH_TOKENS
        for example in examples:
            if tokens + len(example["states"]) // 2 >= BATCH_TOKENS:
                result.append([])
                tokens = 0
            result[-1].append(example)
            tokens += len(example["states"])
    rng.shuffle(result)
    return result


def link_losses(logits: Tensor, entities: Tensor) -> tuple[Tensor, Tensor]:
    """−log(the probability of any right antecedent, or of none), and the pairwise log loss."""
    is_earlier = torch.ones(logits.shape[:2], dtype=torch.bool).tril(-1)
    corefers = (entities[:, None] == entities) & (entities >= 0) & is_earlier
    choices = F.pad(logits[..., 0].masked_fill(~is_earlier, -1e4), (0, 1))
    is_right = torch.cat([corefers, ~corefers.any(1, keepdim=True)], 1)
    ranking = choices.logsumexp(1) - choices.masked_fill(~is_right, -1e4).logsumexp(1)
    pairwise = F.binary_cross_entropy_with_logits(
        logits[..., 1], corefers.float(), is_earlier.float(), reduction="sum"
    )
    return ranking.sum(), pairwise


def losses(heads: Heads, vectors: Tensor, example: Example) -> Iterator[tuple[str, Tensor]]:
    schemes = [(number, name) for number, name in enumerate(SCHEMES) if name in example]
    is_candidate = torch.stack([example[name] >= 0 for _, name in schemes]).any(0)
    if "weight" not in example:
        outputs = heads.word(vectors)
        # The link head also meets the words that it will wrongly take for mentions.
        is_candidate |= outputs[:, 0] > -1.5
        types = outputs[:, len(SCHEMES) :]
        yield (
            "types",
            TYPE_WEIGHT
            * F.cross_entropy(types, example["types"], ignore_index=-1, reduction="sum"),
        )
        for number, name in schemes:
            is_mention = (example[name] >= 0).float()
            loss = F.binary_cross_entropy_with_logits(
                outputs[:, number], is_mention, reduction="sum"
            )
            yield f"{name} mentions", SCHEME_WEIGHTS[name] * loss
    words = is_candidate.nonzero()[:, 0]
    logits = heads.links(vectors, words, example["numbers"])
    for number, name in schemes:
        ranking, pairwise = link_losses(logits[:, :, number], example[name][words])
        weight = SCHEME_WEIGHTS[name] * example.get("weight", 1.0)
        yield f"{name} ranking", weight * ranking
        yield f"{name} pairwise", weight * PAIRWISE_WEIGHT * pairwise


def word_states(network: Network, batch: list[Example]) -> Tensor:
    starts = torch.tensor([0] + [len(it["states"]) for it in batch]).cumsum(0)
    spans = torch.cat([it["spans"] + start for it, start in zip(batch, starts, strict=False)])
    windows = torch.cat([it["windows"] for it in batch]).tolist()
    return network(torch.cat([it["states"] for it in batch]).float(), windows, spans)


def batch_losses(network: Network, batch: list[Example]) -> list[tuple[str, Tensor]]:
    vectors = network.heads.vectors(word_states(network, batch))
    parts = zip(vectors.split([len(it["spans"]) for it in batch]), batch, strict=True)
    return [loss for vectors, example in parts for loss in losses(network.heads, vectors, example)]


def report(title: str, history: list[tuple[str, float]]) -> None:
    names = sorted({name for name, _ in history})
    totals = (f"{name} {sum(loss for it, loss in history if it == name):.0f}" for name in names)
    print(f"{time.strftime('%X')} {title}: {', '.join(totals)}", flush=True)


def train(network: Network, steps: list[list[Example]], checkpoint: Path) -> None:
    optimizer = torch.optim.AdamW(
        network.parameters(), betas=(0.9, 0.98), weight_decay=0.02, fused=True
    )
    done, history = 0, []
    if checkpoint.exists():
        done, weights, moments = torch.load(checkpoint)
        network.load_state_dict(weights)
        optimizer.load_state_dict(moments)
    for step in range(done, len(steps)):
        torch.manual_seed(step)
        rate = LEARNING_RATE * min((step + 1) / 30, 1 - step / len(steps))
        optimizer.param_groups[0]["lr"] = rate
        parts = batch_losses(network, steps[step])
        optimizer.zero_grad()
        (torch.stack([loss for _, loss in parts]).sum() / 300).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimizer.step()
        history += [(name, loss.item()) for name, loss in parts]
        if step % 50 == 49:
            report(f"step {step + 1} of {len(steps)}", history)
            history.clear()
            torch.save((step + 1, network.state_dict(), optimizer.state_dict()), f"{checkpoint}~")
            Path(f"{checkpoint}~").replace(checkpoint)


def calibrate(network: Network, dev: list[list[Example]]) -> None:
    """Temperature scaling. Longer training makes the logits surer than they should be, and what is
    learned from the two halves' scores must also fit those of the whole."""
    heads, examples = network.heads, [example for batch in dev for example in batch]
    vectors = [heads.vectors(word_states(network, [example])) for example in examples]

    def scale(kind: str, factor: float) -> None:
        rows = {
            "mentions": slice(len(SCHEMES)),
            "ranking": slice(0, None, 2),
            "pairwise": slice(1, None, 2),
        }
        for layer in [heads.word] if kind == "mentions" else [heads.link, heads.own_link]:
            layer.weight[rows[kind]] *= factor
            layer.bias[rows[kind]] *= factor

    def loss(kind: str) -> float:
        parts = (part for it in zip(vectors, examples, strict=True) for part in losses(heads, *it))
        return sum(value.item() for name, value in parts if name.endswith(kind))

    for kind in ["mentions", "ranking", "pairwise"]:
        best, steps = loss(kind), 0
        scale(kind, COOLING)
        while (current := loss(kind)) < best:
            best, steps = current, steps + 1
            scale(kind, COOLING)
        scale(kind, 1 / COOLING)
        print(f"dev loss of {kind}: {best:.0f}, with logits times {COOLING**steps:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the folder that has examples/")
    parser.add_argument("weights", type=Path, help="RoBERTa's model.safetensors")
    parser.add_argument("layers", type=int, nargs=2, help="the first tuned layer, and the end")
    parser.add_argument("stage", choices=STAGES)
    args = parser.parse_args()
    torch.manual_seed(0)
    torch.set_flush_denormal(True)

    base = {name.removeprefix("roberta."): it for name, it in load_file(args.weights).items()}
    network, rng = Network(base, range(*args.layers)), random.Random(0)
    (parents, epochs), folder = STAGES[args.stage], args.work / "examples"
    half = args.stage.removeprefix("half-") if args.stage.startswith("half-") else "*"
    steps = [batch for epoch in epochs for batch in batches(folder, epoch, half, rng)]
    if starts := [torch.load(args.work / f"{parent}.pt") for parent in parents]:
        network.load_state_dict(
            {name: sum(it[name] for it in starts) / len(starts) for name in starts[0]}
        )
    else:
        with torch.no_grad():
            states = torch.cat([word_states(network.eval(), batch) for batch in steps[:8]])
        network.heads.mean, network.heads.deviation = states.mean(0), states.std(0)

    train(network.train(), steps, args.work / f"{args.stage}.checkpoint")
    torch.save(network.state_dict(), args.work / f"{args.stage}.pt")
    if parents:
        with torch.no_grad():
            calibrate(network.eval(), batches(folder, "dev", "0", rng))
    checksum = hashlib.sha256(args.weights.read_bytes()).hexdigest()
    metadata = {"version": "1", "layers": str(args.layers[1]), "base_sha256": checksum}
    save_file(network.shipped(), args.work / f"{args.stage}.safetensors", metadata)


if __name__ == "__main__":
    main()
