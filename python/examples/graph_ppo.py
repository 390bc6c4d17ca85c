"""PPO on the graph observation, for any merging task.

    pip install torch
    python python/examples/graph_ppo.py Coref-v1 --train gum:train --dev gum:dev --learned
    python python/examples/graph_ppo.py Multicut-50-v0

Without paths the coreference tasks run on the bundled sample. The last line of its output is JSON.
"""

import argparse
import json
import time
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
import torch
from torch import Tensor, nn

import corefgym

HIDDEN, ENVS, HORIZON, MINIBATCH, EPOCHS = 64, 64, 32, 256, 2
LEARNING_RATE, CLIP, ENTROPY_BONUS = 3e-3, 0.2, 0.01

# A link's own reward says nearly all there is to know of it. The other tasks pay later.
GAMMA_AND_LAMBDA = {"Coref-v1": (0.5, 0.5), "CorefTerminal-v0": (1.0, 1.0)}
OTHERWISE = (1.0, 0.8)
# The change in the score itself teaches where to stop better than the default reward does.
REWARDS: dict[str, dict[str, Any]] = {"Coref-v1": {"reward": {"difference": "conll"}}}


def encode(observation: dict[str, Any]) -> tuple[Tensor, Tensor, Tensor]:
    """Each edge's features with those of its two nodes, the state's features, and the mask."""
    nodes, clusters = observation["nodes"], observation["clusters"]
    ends = nodes[np.arange(len(nodes))[:, None, None], clusters]
    ends[..., 0] = np.log1p(ends[..., 0])  # The first column is the cluster's size.
    edges = np.concatenate([observation["features"], ends.reshape(*ends.shape[:2], -1)], axis=2)
    return tuple(map(torch.from_numpy, (edges, observation["state"], observation["mask"])))


class ActorCritic(nn.Module):
    """Scores every edge with the same weights, so it fits any number of edges and of nodes."""

    def __init__(self, edges: Tensor, state: Tensor, mask: Tensor) -> None:
        super().__init__()
        # Some first observations set the scale of each input.
        offered = edges[mask[:, : edges.shape[1]]]
        self.mean, self.deviation = offered.mean(0), offered.std(0).clamp(min=0.25)
        self.edge = nn.Linear(edges.shape[2], HIDDEN)
        self.state = nn.Linear(state.shape[1], HIDDEN)
        self.merge_and_reject = nn.Sequential(nn.Linear(HIDDEN, 32), nn.ReLU(), nn.Linear(32, 2))
        self.stop_and_value = nn.Sequential(nn.Linear(2 * HIDDEN, 64), nn.ReLU(), nn.Linear(64, 2))

    def forward(self, edges: Tensor, state: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The log probability of each action, and the value of the state."""
        context, is_edge = self.state(state), mask[:, : edges.shape[1], None]
        hidden = (self.edge((edges - self.mean) / self.deviation) + context[:, None]).relu()
        pooled = (hidden * is_edge).mean(1)
        stop, value = self.stop_and_value(torch.cat([pooled, context], 1)).unbind(1)
        merge, reject = self.merge_and_reject(hidden).unbind(2)
        # A new policy should merge, since one that rejects or stops meets no rewards to learn from.
        logits = torch.cat([merge, reject - 3, stop[:, None] - 3], 1)
        return logits.masked_fill(~mask, -1e9).log_softmax(1), value


def train(envs: Any, steps: int, gamma: float, lam: float, seed: int) -> ActorCritic:
    """PPO with generalised advantage estimation, and a learning rate that falls to 0."""
    torch.manual_seed(seed)
    now = encode(envs.reset(seed=seed * ENVS)[0])
    model, updates = ActorCritic(*now), max(1, steps // (ENVS * HORIZON))
    optimizer, scale = torch.optim.Adam(model.parameters(), fused=True), 0.0
    for update in range(updates):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)
        rollout, returns = [], []
        with torch.no_grad():
            for _ in range(HORIZON):
                log_p, value = model(*now)
                action = log_p.exp().multinomial(1)
                observation, reward, terminated, truncated, info = envs.step(action[:, 0].numpy())
                # Legal play never meets the step limit, so there is nothing to bootstrap at an end.
                goes_on = torch.from_numpy(~(terminated | truncated))
                reward = torch.from_numpy(reward).float()
                rollout.append((*now, action, log_p.gather(1, action), value, reward, goes_on))
                now = encode(observation)
                if "final_info" in info:
                    scores = info["final_info"]["scores"]
                    returns += list(scores.get("conll", scores.get("return"))[~goes_on.numpy()])
            *seen, action, old_log_p, value, reward, goes_on = map(
                torch.stack, zip(*rollout, strict=True)
            )
            # The tasks' rewards differ a hundredfold in size, so values are in units of the first.
            scale = scale or float(reward.abs().mean()) * min(1 / max(1 - gamma, 1e-9), HORIZON)
            advantage, later, next_value = torch.zeros_like(value), 0.0, model(*now)[1]
            for t in reversed(range(HORIZON)):
                error = reward[t] / (scale or 1) + gamma * goes_on[t] * next_value - value[t]
                advantage[t] = later = error + gamma * lam * goes_on[t] * later
                next_value = value[t]
            target = (advantage + value).flatten()
            advantage = ((advantage - advantage.mean()) / (advantage.std() + 1e-8)).flatten()
            *seen, action, old_log_p = (it.flatten(0, 1) for it in (*seen, action, old_log_p))

        for _ in range(EPOCHS):
            for batch in torch.randperm(len(target)).split(MINIBATCH):
                log_p, estimate = model(*(it[batch] for it in seen))
                ratio = (log_p.gather(1, action[batch]) - old_log_p[batch]).exp()[:, 0]
                clipped = ratio.clamp(1 - CLIP, 1 + CLIP)
                gain = torch.min(ratio * advantage[batch], clipped * advantage[batch]).mean()
                entropy = -(log_p.exp() * log_p).sum(1).mean()
                value_loss = (estimate - target[batch]).square().mean()
                optimizer.zero_grad()
                (0.5 * value_loss - gain - ENTROPY_BONUS * entropy).backward()
                nn.utils.clip_grad_norm_(model.parameters(), 1.0)
                optimizer.step()
        if update % 20 == 0 and returns:
            print(
                f"step {(update + 1) * ENVS * HORIZON}: score {np.mean(returns):.3f}, value "
                f"{value.mean():.3f}, value loss {value_loss:.3f}, entropy {entropy:.2f}"
            )
    return model


def play(model: ActorCritic, task: str, data: Sequence[Any], **settings: Any) -> list[Any]:
    """The labels that the most probable actions give each instance."""
    envs = gymnasium.make_vec(task, len(data), data=data, threads=1, **settings)
    labels: dict[int, Any] = {}
    observation, _ = envs.reset(options={"instance": range(len(data))})
    while len(labels) < len(data):
        actions = model(*encode(observation))[0].argmax(1).numpy()
        observation, _, terminated, truncated, info = envs.step(actions)
        for index in (terminated | truncated).nonzero()[0]:
            labels.setdefault(index, info["labels"][index, : len(data[index])])
    return [labels[index] for index in range(len(data))]


def main() -> None:
    parser = argparse.ArgumentParser(description="Trains PPO on a merging task.")
    parser.add_argument("task", help="Coref-v1, CorefTerminal-v0, Multicut-50-v0 and so on")
    parser.add_argument("--train")
    parser.add_argument("--dev")
    parser.add_argument("--learned", action="store_true", help="use learned link scores")
    parser.add_argument("--candidates", type=int, default=16)
    parser.add_argument("--steps", type=int, default=500_000)
    parser.add_argument("--seeds", type=int, default=1)
    args = parser.parse_args()
    if bool(args.train) != bool(args.dev):
        parser.error("give both the training and the dev documents, or neither")
    task, start = f"corefgym/{args.task}", time.process_time()
    items = gymnasium.spec(task).kwargs.get("items")
    if items and (args.train or args.learned):
        parser.error("multicut generates its own instances")
    torch.set_num_threads(1)

    data: Any = args.train or corefgym.sample()
    dev: Any = args.dev or corefgym.sample(held_out=True)
    if items:
        data, dev = None, corefgym.MulticutInstance.many(items, 100, 0)
    elif args.learned:
        data, dev = corefgym.learned_instances(data, dev)
    else:
        data, dev = corefgym.instances(data), corefgym.instances(dev)
    unseen = dev if items else [it.without_gold() for it in dev]
    prepared, scores = time.process_time(), []

    for seed in range(args.seeds):
        settings = {"candidates": args.candidates, "autoreset_mode": "SameStep", "threads": 1}
        envs = gymnasium.make_vec(task, ENVS, data=data, **settings, **REWARDS.get(args.task, {}))
        model = train(envs, args.steps, *GAMMA_AND_LAMBDA.get(args.task, OTHERWISE), seed)
        labels = play(model, task, unseen, candidates=args.candidates)
        if items:
            scores.append(np.mean([it.score(own) for it, own in zip(dev, labels, strict=True)]))
        else:
            scores.append(corefgym.score_labels(dev, labels)["conll"])
    seconds = {"data": prepared - start, "seed": (time.process_time() - prepared) / args.seeds}
    print(json.dumps({"score": np.mean(scores), "scores": scores, "cpu_seconds": seconds}))


if __name__ == "__main__":
    main()
