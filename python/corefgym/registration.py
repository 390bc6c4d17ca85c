"""The tasks' ids in Gymnasium."""

from typing import Any

import gymnasium


def register_all() -> None:
    """Registers every task under ``corefgym/``."""
    gymnasium.register(
        "corefgym/Coref-v0",
        entry_point="corefgym:CorefEnv",
        vector_entry_point="corefgym:CorefVectorEnv",
    )
    coref: dict[str, Any] = {"observation": "graph", "reject_action": True, "report_scores": True}
    _register("Coref-v1", "Coref", **coref)
    _register("CorefTerminal-v0", "Coref", **coref, reward={"terminal": "conll"})
    _register("CorefStream-v0", "Stream")
    _register("Multicut-v0", "Multicut")
    for items in (14, 50, 200):
        _register(f"Multicut-{items}-v0", "Multicut", items=items)
    _register("CorefText-v0", "CorefText", is_batched=False)


def _register(name: str, kind: str, *, is_batched: bool = True, **settings: Any) -> None:
    # The environments check their own calls. Without Gymnasium's wrappers a step is faster, and
    # `copy.copy` copies the episode rather than a wrapper around the same one.
    gymnasium.register(
        f"corefgym/{name}",
        entry_point=f"corefgym:{kind}Env",
        vector_entry_point=f"corefgym:{kind}VectorEnv" if is_batched else None,
        order_enforce=False,
        disable_env_checker=True,
        kwargs=settings,
    )
