"""Trains sb3-contrib's MaskablePPO to resolve coreference.

    pip install ".[ppo]"
    python python/examples/maskable_ppo.py gum:train gum:dev

Without paths it runs on the bundled sample. The last line of its output is JSON.
"""

import argparse
import json
import time
from collections.abc import Sequence
from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableMultiInputActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import DummyVecEnv
from torch import nn

import corefgym

HIDDEN = 32


class RowScorer(BaseFeaturesExtractor):
    """A logit for each row from shared weights, then Stop's, then a summary for the critic."""

    def __init__(self, space: spaces.Dict) -> None:
        (rows, width), (state,) = space["features"].shape or (), space["state"].shape or ()
        super().__init__(space, features_dim=rows + 1 + HIDDEN + state)
        self.embed = nn.Sequential(nn.Linear(width, HIDDEN), nn.Tanh())
        self.merge = nn.Linear(HIDDEN, 1)
        self.stop = nn.Linear(state, 1)

    def forward(self, observation: dict[str, torch.Tensor]) -> torch.Tensor:
        rows, state = self.embed(observation["features"]), observation["state"]
        logits = self.merge(rows).squeeze(2)
        # The critic sees the rows that the policy is likely to take.
        attention = logits.masked_fill(observation["mask"][:, :-1] == 0, -1e9).softmax(1)
        summary = (attention.unsqueeze(1) @ rows).squeeze(1).detach()
        return torch.cat([logits, self.stop(state), summary, state], dim=1)


class Heads(nn.Module):
    """Hands the logits to the actor as they are, and the summary to the critic."""

    def __init__(self, actions: int, features: int) -> None:
        super().__init__()
        self.latent_dim_pi, self.latent_dim_vf = actions, HIDDEN
        self.critic = nn.Sequential(nn.Linear(features - actions, HIDDEN), nn.Tanh())

    def forward_actor(self, features: torch.Tensor) -> torch.Tensor:
        return features[:, : self.latent_dim_pi]

    def forward_critic(self, features: torch.Tensor) -> torch.Tensor:
        return self.critic(features[:, self.latent_dim_pi :])

    def forward(self, features: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return self.forward_actor(features), self.forward_critic(features)


class RowPolicy(MaskableMultiInputActorCriticPolicy):
    """Has no weight that belongs to one row, so a row's place tells it nothing."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, features_extractor_class=RowScorer, ortho_init=False, **kwargs)
        self.action_net = nn.Identity()

    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = Heads(int(self.action_space.n), self.features_dim)


def conll(model: MaskablePPO, instances: Sequence[corefgym.Instance]) -> float:
    """The CoNLL F1 of the greedy policy, which plays without gold."""
    env, predicted = corefgym.CorefEnv([it.without_gold() for it in instances]), []
    for index in range(len(instances)):
        (observation, _), is_over = env.reset(options={"instance": index}), False
        while not is_over:
            action, _ = model.predict(
                observation, action_masks=env.action_masks(), deterministic=True
            )
            observation, _, terminated, truncated, _ = env.step(action)
            is_over = terminated or truncated
        predicted.append(env.labels())
    return float(corefgym.score_labels(instances, predicted)["conll"])


def main() -> None:
    parser = argparse.ArgumentParser(description="Trains MaskablePPO to resolve coreference.")
    parser.add_argument("train", nargs="?")
    parser.add_argument("dev", nargs="?")
    parser.add_argument("--steps", type=int, default=200_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if args.train and not args.dev:
        parser.error("give both the training and the dev documents, or neither")
    torch.set_num_threads(1)
    train = corefgym.instances(args.train or corefgym.sample())
    dev = corefgym.instances(args.dev or corefgym.sample(held_out=True))

    model = MaskablePPO(
        RowPolicy,
        DummyVecEnv([lambda: corefgym.CorefEnv(train)] * 64),
        learning_rate=lambda remaining: 5e-3 * remaining,
        n_steps=16,
        batch_size=256,
        n_epochs=2,
        # A merge's own reward says nearly all that there is to know of it.
        gamma=0.1,
        ent_coef=0.02,
        seed=args.seed,
        device="cpu",
    )
    report = {
        "same_head_conll": corefgym.score_labels(dev, corefgym.same_head(dev))["conll"],
        "ceiling_conll": corefgym.CorefEnv(dev).cap_cost()["capped"]["conll"],
        "untrained_conll": conll(model, dev),
    }
    wall, cpu = time.perf_counter(), time.process_time()
    model.learn(args.steps)
    report |= {"wall_seconds": time.perf_counter() - wall, "cpu_seconds": time.process_time() - cpu}
    print(json.dumps({**report, "conll": conll(model, dev)}))


if __name__ == "__main__":
    main()
