"""The fixed weights by which the padded view chooses its candidates."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from corefgym._core import BEST_LINK_FIELD
from corefgym.agents import LinearPolicy, Model

PRIOR: Mapping[str, float] = {
    # Constructions and rules that link two mentions.
    "Appositive=C": 4.0,
    "Prednom=C": 3.0,
    "ProResolve=C": 4.0,
    # Shared words.
    "Alias=C": 2.0,
    "HeadMatch=C": 2.0,
    "SoonStr=C": 2.0,
    "WordsStr=C": 2.0,
    "WordOverlap=C": 0.5,
    # Clashes.
    "Animacy=I": -0.5,
    "Contraindices=I": -0.5,
    "Indefinite=I": -0.5,
    "Modifier=I": -0.5,
    "Number=I": -1.0,
    "Span=I": -2.0,
    "Syntax=I": -1.0,
    # Distance.
    "SentNum": -2.0,
}
"""The default prior, over the paper's features."""

Prior: TypeAlias = Mapping[str, float] | ArrayLike | Model | LinearPolicy | None


def merge_weights(model: Model | LinearPolicy) -> dict[str, float]:
    """A linear model's weights for the features of a merge, without those of Stop's value."""
    return {name: it for name, it in model.weights.items() if not name.startswith("Stop.")}


def prior_weights(prior: Prior, names: Sequence[str]) -> list[float]:
    """A weight for each named feature."""
    if prior is None and BEST_LINK_FIELD in names:
        prior = {BEST_LINK_FIELD: 1.0}
    if prior is None:
        if PRIOR.keys().isdisjoint(names):
            raise ValueError(
                "the default prior is for the paper's features: to rank these, give "
                f"prior={{name: weight}} with some of {list(names)}, or observation='ragged'"
            )
        return [PRIOR.get(name, 0.0) for name in names]
    if isinstance(prior, Model | LinearPolicy):
        prior = merge_weights(prior)
    if isinstance(prior, Mapping):
        if unknown := prior.keys() - set(names):
            raise ValueError(f"the prior names features that are not here: {sorted(unknown)}")
        prior = [prior.get(name, 0.0) for name in names]
    weights = np.asarray(prior, dtype=np.float64)
    if weights.shape != (len(names),):
        raise ValueError(f"expected a prior of {len(names)} weights, found shape {weights.shape}")
    return [float(weight) for weight in weights]
