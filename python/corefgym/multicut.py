"""Multicut, or correlation clustering, on generated instances."""

from collections.abc import Iterable
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from corefgym import _core
from corefgym._convert import natural, to_json
from corefgym._core import MulticutInstance
from corefgym._specs import restored
from corefgym.base import UNBOUNDED, MergingEnv, check_choice


class MulticutEnv(MergingEnv[MulticutInstance]):
    """Groups items so that the weight inside the groups is greatest.

    A merge earns the weight between its two clusters. Each reset generates a new instance: number
    ``i`` is ``MulticutInstance(items, i)``.

    Args:
        data: instances to draw from instead, whatever their sizes.
        items: the size of the generated instances, up to 2,000.
        observation: ``"graph"``, or ``"padded"`` for its edges alone.
        candidates: how many of the heaviest merges are on offer.
        reject_action, step_limit, strict, report_scores: as in `CorefEnv`.
    """

    def __init__(
        self,
        data: MulticutInstance | Iterable[MulticutInstance] | None = None,
        *,
        items: int = 50,
        observation: Literal["graph", "padded"] = "graph",
        candidates: int = 64,
        reject_action: bool = True,
        step_limit: int | None = None,
        strict: bool = False,
        report_scores: bool = True,
    ) -> None:
        check_choice("observation", observation, "graph", "padded")
        self.instances = () if data is None else multicut_instances(restored(data))
        most_items = max(map(len, self.instances), default=natural("items", items, 1))
        if step_limit is None:
            step_limit = 2 * most_items + most_items * (most_items - 1) // 2 * bool(reject_action)
        rules = {"reject_action": reject_action, "step_limit": natural("step_limit", step_limit, 1)}
        padding = (list[float](), natural("candidates", candidates, 1))
        arguments = (self.instances or most_items, to_json(rules), padding, strict)
        core = _core.Env(arguments, "multicut", observation == "graph")
        self._open(core, most_items, report_scores)
        self._describe(-UNBOUNDED, UNBOUNDED)
        self.first_reject = self.stop // 2 if reject_action else None

    @property
    def instance(self) -> MulticutInstance:
        """The current instance."""
        return self._core.multicut_instance()

    @property
    def weights(self) -> NDArray[np.float32]:
        """Items × items: the weights of the current instance."""
        return self.instance.weights


def multicut_instances(
    data: MulticutInstance | Iterable[MulticutInstance],
) -> tuple[MulticutInstance, ...]:
    """One instance or several, checked."""
    found = (data,) if isinstance(data, MulticutInstance) else tuple(data)
    if not all(isinstance(it, MulticutInstance) for it in found):
        raise TypeError("multicut is played on instances of MulticutInstance")
    if not found:
        raise ValueError("there are no instances to play")
    return found
