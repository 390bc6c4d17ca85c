"""Coreference in one pass, with a memory of a few entities."""

from collections.abc import Mapping
from typing import Any, Literal

from corefgym import _core
from corefgym._convert import natural, to_json
from corefgym._core import DocumentText, Instance
from corefgym.base import UNBOUNDED, TaskEnv
from corefgym.corpus import Data
from corefgym.env import playable


class StreamEnv(TaskEnv[Instance]):
    """Each mention in reading order joins a remembered entity, starts a new one, or is passed over.

    With k slots, actions 0 to k − 1 join the entity in a slot, the next k start a new entity in
    place of it, and the last passes. Row ``i`` of the observation describes action ``i``.

    Args:
        slots: the entities that can be remembered at once, from 1 to 64.
        data, features, singletons, step_limit, strict, report_scores: as in `CorefEnv`.
    """

    def __init__(
        self,
        data: Data | None = None,
        *,
        slots: int = 8,
        features: Mapping[str, Any] | None = None,
        singletons: Literal["keep", "drop"] = "drop",
        step_limit: int | None = None,
        strict: bool = False,
        report_scores: bool = True,
    ) -> None:
        self.instances = playable(data, features)
        most_items = max(1, *map(len, self.instances))
        limit = 2 * most_items if step_limit is None else natural("step_limit", step_limit, 1)
        settings = to_json({"slots": slots, "singletons": singletons, "step_limit": limit})
        core = _core.Env((self.instances, settings, None, strict), "stream", False)
        self._open(core, most_items, report_scores)
        self._describe(-UNBOUNDED, UNBOUNDED)

    @property
    def text(self) -> DocumentText | None:
        """The words, syntax, speakers and mentions of the current document. They hold no gold."""
        return self.instances[self._core.current].text

    @property
    def position(self) -> int:
        """The index of the current mention."""
        return self._core.position()

    def remembered(self) -> list[int | None]:
        """For each slot, the id of the cluster in it."""
        return self._core.remembered()
