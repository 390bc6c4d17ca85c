"""Coreference as a dialogue with a language model."""

import re
import secrets
import string
from collections import defaultdict
from typing import Any, Literal

import gymnasium
import numpy as np
from gymnasium import spaces

from corefgym import _core
from corefgym._convert import Labels, natural, to_json
from corefgym._core import Document, DocumentText, Instance
from corefgym._specs import restored
from corefgym.arrays import from_arrays
from corefgym.base import Info, NativeState, check_options, end_info, reset_arguments
from corefgym.corpus import Data, listed, read, sample

INSTRUCTIONS = """\
Each mention in the text below is in square brackets, which open with its number. Link the \
mentions that refer to the same entity.
Reply with links between numbers, separated by commas, such as: 0=2, 5=9=11
Links cannot be undone. End with the word done when you have no more to add.
If you write anything else, put your links between <answer> and </answer>."""

_ANSWER = re.compile(r".*<answer>(.*?)</answer>", re.DOTALL | re.IGNORECASE)
_LINK = re.compile(r"[0-9]{1,9}(?:=[0-9]{1,9})+")
_BRACKETS = str.maketrans("[]", "()")

_ROOM = 2000
"""Characters enough for all that an observation holds beside the text and the entities."""


class MalformedReply(ValueError):
    """A reply that is not links between the document's mentions."""


def parse_reply(reply: str, mentions: int) -> tuple[list[tuple[int, int]], bool]:
    """The pairs that a reply links, and whether it ends the episode."""
    answer = found[1] if (found := _ANSWER.match(reply)) else reply
    joined = "=".join(part.strip() for part in answer.split("="))
    parts = joined.strip().removesuffix(".").replace(",", " ").replace(";", " ").split()
    if not parts:
        raise MalformedReply("it is empty")
    is_done, links = parts[-1].lower() == "done", list[tuple[int, int]]()
    for part in parts[:-1] if is_done else parts:
        if part.lower() == "done":
            raise MalformedReply("the word done must come last")
        if not _LINK.fullmatch(part):
            raise MalformedReply(f"{part[:40]!a} is not a link such as 0=2")
        first, *others = numbers = [int(it) for it in part.split("=")]
        if max(numbers) >= mentions:
            raise MalformedReply(f"there is no mention {max(numbers)} among the {mentions}, from 0")
        links += [(first, other) for other in others]
    return links, is_done


def numbered_text(text: DocumentText) -> str:
    """A line for each sentence, after its speaker if known, with mentions as ``[3 the dog]``."""
    words = [word.translate(_BRACKETS) for word in text.words]
    # Going backwards puts the outer of two mentions that start together first.
    for number, (start, end) in reversed(list(enumerate(text.mentions))):
        words[start] = f"[{number} {words[start]}"
        words[max(start, end - 1)] += "]"
    sentences = zip(text.sentences or [(0, len(words))], text.speakers or [None], strict=True)
    return "\n".join(
        (f"{speaker.translate(_BRACKETS)}: " if speaker else "") + " ".join(words[start:end])
        for (start, end), speaker in sentences
    )


class CorefTextEnv(NativeState, gymnasium.Env[str, str]):
    """The text with numbered mentions goes out, and links come back as text.

    A reply earns the change in CoNLL F1. A malformed one changes nothing and spends a step, and the
    next observation says why. Each observation is a whole prompt, so a player needs no history.

    Args:
        step_limit: the replies after which an episode is truncated. By default there is one for
            each of the document's mentions, and at least 8.
        data, singletons, report_scores: as in `CorefEnv`. Documents need no syntax.
    """

    _core: _core.Env

    def __init__(
        self,
        data: Data | None = None,
        *,
        singletons: Literal["keep", "drop"] = "drop",
        step_limit: int | None = None,
        report_scores: bool = True,
    ) -> None:
        items = listed(sample() if data is None else restored(data))
        if not any(isinstance(it, Instance) for it in items):
            items = read(items, predictions=False)
        if not items:
            raise ValueError("there are no documents to play")
        self.texts: tuple[DocumentText, ...] = tuple(it.text for it in items)
        """What is shown of each document."""
        if None in self.texts:
            raise ValueError("an instance that was made from arrays has no text")
        self.instances = tuple(map(_without_features, items))
        self.step_limit = None if step_limit is None else natural("step_limit", step_limit, 1)
        self.report_scores, self._most_items = report_scores, max(1, *map(len, self.instances))
        rules = to_json({"reward": {"difference": "conll"}, "singletons": singletons})
        self._core = _core.Env((self.instances, rules, ([0.0], 1), False), "coref", False)
        self._core.seed(secrets.randbits(64))
        self._replies_left, self._text = 0, ""

        shown, most_links = list(map(numbered_text, self.texts)), 12 * self._most_items
        characters = "".join(sorted(set(string.printable).union(*shown)))
        longest = max(map(len, shown)) + most_links + _ROOM
        self.observation_space = spaces.Text(longest, charset=characters)
        self.action_space = spaces.Text(most_links + _ROOM, min_length=0, charset=characters)

    @property
    def text(self) -> DocumentText:
        """The words, syntax, speakers and mentions of the current document. They hold no gold."""
        return self.texts[self._core.current]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, Info]:
        """Begins an episode on a random document, or on number ``options["instance"]``."""
        check_options(options, ["instance"])
        super().reset(seed=seed)
        self._core.reset(*reset_arguments(seed, options))
        self._text = numbered_text(self.text)
        self._replies_left = self.step_limit or max(8, len(self.labels()))
        return self._prompt(""), {"instance": self._core.current, "illegal": False, "error": ""}

    def step(self, action: str) -> tuple[str, float, bool, bool, Info]:
        """Reads a reply, which may be any string. After the end it raises `RuntimeError`."""
        if not isinstance(action, str):
            raise TypeError(f"a reply must be a string, not {type(action).__name__}")
        if not self._replies_left:
            raise RuntimeError("no episode is under way: reset the environment first")
        core, error, reward, has_ended = self._core, "", 0.0, False
        try:
            links, is_done = parse_reply(action, len(self.labels()))
        except MalformedReply as why:
            links, is_done, error = [], False, str(why)
        for link in links:
            # The native episode ends by itself once a single cluster is left.
            if not has_ended:
                earned, has_ended, _, _ = core.merge(*link)
                reward += earned
        terminated = is_done or has_ended
        self._replies_left = 0 if terminated else self._replies_left - 1
        truncated = not terminated and not self._replies_left

        info = {"instance": core.current, "illegal": bool(error), "error": error}
        if (terminated or truncated) and self.report_scores:
            if not has_ended:
                core.step(core.stop)
            info |= end_info(core.last_end(), self._most_items)
        return self._prompt(error), reward, terminated, truncated, info

    def labels(self) -> Labels:
        """For each mention, the id of its cluster, which is the cluster's first mention."""
        return self._core.labels()

    def _prompt(self, error: str) -> str:
        clusters = defaultdict(list)
        for mention, label in enumerate(self.labels().tolist()):
            clusters[label].append(str(mention))
        links = ", ".join("=".join(it) for it in clusters.values() if len(it) > 1)
        lines = [INSTRUCTIONS, "", self._text, "", f"Linked so far: {links or 'nothing'}"]
        if error:
            lines.append(f"Your last reply was not used, because {error}.")
        return "\n".join([*lines, f"Replies left: {self._replies_left}"])


def _without_features(item: Document | Instance) -> Instance:
    """Only the gold clusters matter here. A chain of pairs is enough to keep an episode open."""
    gold = item.gold if isinstance(item, Instance) else item.labels
    count = len(item) if gold is None else len(gold)  # type: ignore[arg-type]
    chain = np.arange(1, count)[:, None] - [1, 0]
    return from_arrays(np.zeros((len(chain), 0)), gold, pairs=chain, items=count)
