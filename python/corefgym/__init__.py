"""A reinforcement learning environment for coreference resolution, and any other clustering.

Importing the package registers its tasks with Gymnasium, such as ``corefgym/Coref-v1``.
"""

from corefgym._core import (
    INSTRUCTION_SET,
    STATE_NAMES,
    Document,
    DocumentText,
    Instance,
    MulticutInstance,
)
from corefgym._core import VERSION as __version__
from corefgym.agents import (
    LinearPolicy,
    Model,
    Policy,
    fit_linear,
    learned_instances,
    same_head,
    train,
)
from corefgym.arrays import Column, from_arrays
from corefgym.benchmarks import Benchmark, benchmark
from corefgym.corpus import fetch, instances, read, sample, score, score_labels, write
from corefgym.env import CorefEnv
from corefgym.inputs import Text
from corefgym.multicut import MulticutEnv
from corefgym.prior import PRIOR
from corefgym.registration import register_all
from corefgym.stream import StreamEnv
from corefgym.text import (
    Edit,
    Entity,
    Mention,
    Resolution,
    Span,
    parse,
    read_texts,
    resolve,
    rewrite,
)
from corefgym.text_env import CorefTextEnv
from corefgym.vector import CorefVectorEnv, MulticutVectorEnv, StreamVectorEnv

__all__ = [
    "INSTRUCTION_SET",
    "PRIOR",
    "STATE_NAMES",
    "Benchmark",
    "Column",
    "CorefEnv",
    "CorefTextEnv",
    "CorefVectorEnv",
    "Document",
    "DocumentText",
    "Edit",
    "Entity",
    "Instance",
    "LinearPolicy",
    "Mention",
    "Model",
    "MulticutEnv",
    "MulticutInstance",
    "MulticutVectorEnv",
    "Policy",
    "Resolution",
    "Span",
    "StreamEnv",
    "StreamVectorEnv",
    "Text",
    "__version__",
    "benchmark",
    "fetch",
    "fit_linear",
    "from_arrays",
    "instances",
    "learned_instances",
    "parse",
    "read",
    "read_texts",
    "resolve",
    "rewrite",
    "same_head",
    "sample",
    "score",
    "score_labels",
    "train",
    "write",
]

register_all()
