"""A reinforcement learning environment for coreference resolution, and any other clustering.

Importing the package registers ``corefgym/Coref-v0`` with Gymnasium.
"""

import gymnasium

from corefgym._core import STATE_NAMES, Document, Instance
from corefgym._core import VERSION as __version__
from corefgym.agents import LinearPolicy, Model, fit_linear, same_head, train
from corefgym.arrays import Column, from_arrays
from corefgym.corpus import fetch, instances, read, sample, score, score_labels, write
from corefgym.env import CorefEnv
from corefgym.prior import PRIOR
from corefgym.text import Resolution, Span, parse, resolve
from corefgym.vector import CorefVectorEnv

__all__ = [
    "PRIOR",
    "STATE_NAMES",
    "Column",
    "CorefEnv",
    "CorefVectorEnv",
    "Document",
    "Instance",
    "LinearPolicy",
    "Model",
    "Resolution",
    "Span",
    "__version__",
    "fetch",
    "fit_linear",
    "from_arrays",
    "instances",
    "parse",
    "read",
    "resolve",
    "same_head",
    "sample",
    "score",
    "score_labels",
    "train",
    "write",
]

gymnasium.register(
    "corefgym/Coref-v0",
    entry_point="corefgym:CorefEnv",
    vector_entry_point="corefgym:CorefVectorEnv",
)
