"""The coreference environment."""

import json
from collections.abc import Mapping
from typing import Any, Literal

from corefgym import _core
from corefgym._convert import Scores, natural, to_json
from corefgym._core import DocumentText, Instance
from corefgym._specs import restored
from corefgym.base import MergingEnv, check_choice
from corefgym.corpus import Data, instances, sample
from corefgym.prior import Prior, prior_weights


class CorefEnv(MergingEnv[Instance]):
    """Merges the mentions of one document after another into entities.

    Its defaults are those of ``Coref-v0``.

    Args:
        data: paths, documents or instances. The default is the bundled sample.
        observation: ``"padded"`` for the `candidates` best merges under `prior`, ``"graph"``
            for those and the clusters, or ``"ragged"`` for every legal merge.
        candidates: the rows of a padded observation.
        prior: weights by feature name or in an array, or a trained linear model. The default is
            `corefgym.PRIOR` or, with learned link scores, the score of the best link.
        features: the features and candidate pairs of documents, as in `corefgym.instances`.
        reward: ``"pair-share"``, ``{"difference": "b3"}`` and so on.
        singletons: whether clusters of one count in the rewards' metrics.
        stop_action: whether `stop` is legal.
        reject_action: whether a merge can be ruled out for good, which takes it off the offer.
        cluster_fraction: terminates once the clusters number this share of the mentions.
        step_limit: truncates after this many steps, illegal ones included. Legal play never
            reaches the default.
        strict: whether an illegal action raises `ValueError`, instead of only spending a step.
        report_scores: whether the last step's info has ``scores`` and ``labels``.
        render_mode: ``"ansi"`` to have `render` list the clusters.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        data: Data | None = None,
        *,
        observation: Literal["padded", "graph", "ragged"] = "padded",
        candidates: int = 64,
        prior: Prior = None,
        features: Mapping[str, Any] | None = None,
        reward: str | Mapping[str, Any] = "pair-share",
        singletons: Literal["keep", "drop"] = "drop",
        stop_action: bool = True,
        reject_action: bool = False,
        cluster_fraction: float = 0.0,
        step_limit: int | None = None,
        strict: bool = False,
        report_scores: bool = False,
        render_mode: Literal["ansi"] | None = None,
    ) -> None:
        check_choice("observation", observation, "padded", "graph", "ragged")
        check_choice("render_mode", render_mode, "ansi", None)
        self.render_mode, self.instances = render_mode, playable(data, features)
        most_items = max(1, *map(len, self.instances))
        if step_limit is None:
            most_rejects = max(it.pair_count for it in self.instances) if reject_action else 0
            step_limit = 2 * most_items + most_rejects
        rules = {
            "reward": reward,
            "singletons": singletons,
            "stop_action": stop_action,
            "reject_action": reject_action,
            "cluster_fraction": cluster_fraction,
            "step_limit": step_limit,
        }
        padding = None
        if observation != "ragged":
            cap = natural("candidates", candidates, 1)
            padding = (prior_weights(prior, self.instances[0].feature_names), cap)
        arguments = (self.instances, to_json(rules), padding, strict)
        self._open(_core.Env(arguments, "coref", observation == "graph"), most_items, report_scores)
        self._describe(0, 1)
        self.first_reject = self.stop // 2 if reject_action else None

    @property
    def text(self) -> DocumentText | None:
        """The words, syntax, speakers and mentions of the current document. They hold no gold."""
        return self.instances[self._core.current].text

    def render(self) -> Any:
        """Under ``render_mode="ansi"``, the clusters as text."""
        return self._core.render() if self.render_mode else None

    def cap_cost(self) -> Scores:
        """What the padded view's cap costs on these instances, without Reject.

        ``"capped"`` has the scores of taking right merges while any is on offer, and
        ``"uncapped"`` those with every merge on offer. ``"recall_lost"`` is the difference of
        their MUC recalls: the share of gold links that the cap puts out of reach.
        """
        capped, uncapped = json.loads(self._core.ceilings())
        lost = uncapped["muc"]["recall"] - capped["muc"]["recall"]
        return {"recall_lost": lost, "capped": capped, "uncapped": uncapped}


def playable(data: Data | None, features: Mapping[str, Any] | None) -> tuple[Instance, ...]:
    """The instances of an environment's settings."""
    found = tuple(instances(sample() if data is None else restored(data), features))
    if not found:
        raise ValueError("there are no documents to play")
    return found
