"""`CorefText-v0`, with scripted players that read only the prompt."""

import copy
import re
from collections import defaultdict

import gymnasium
import pytest

import corefgym


def make(**settings):
    return gymnasium.make("corefgym/CorefText-v0", **settings)


def mentions_in(prompt):
    """The words of each numbered mention, from its brackets."""
    found, opened = defaultdict(list), []
    for token in re.findall(r"\[\d+|\]|[^\s\]]+", prompt):
        if token.startswith("["):
            opened.append(int(token[1:]))
        elif token == "]":
            opened.pop()
        else:
            for number in opened:
                found[number].append(token)
    return found


def test_the_prompt_shows_each_mention_and_no_gold():
    for document in corefgym.sample():
        prompt, _ = make(data=document).reset()
        words = {number: document.words[a:b] for number, (a, b) in enumerate(document.mentions)}
        assert mentions_in(prompt) == words
        assert prompt == make(data=document.regrouped([0] * len(words))).reset()[0]


def test_a_player_that_links_equal_words_earns_its_score():
    env = make()
    prompt, info = env.reset(seed=0)
    groups = defaultdict(list)
    for number, words in mentions_in(prompt).items():
        groups[" ".join(words).lower()].append(number)
    links = ", ".join(" = ".join(map(str, it)) for it in groups.values() if len(it) > 1)
    reply = f"Not <answer>0=1</answer>, but:\n<answer>{links}\nDone.</answer>"
    _, reward, terminated, _, info = env.step(reply)
    labels = {number: key for key, numbers in groups.items() for number in numbers}
    gold = corefgym.sample()[info["instance"]].labels
    expected = corefgym.score_labels([gold], [[labels[it] for it in sorted(labels)]])["conll"]
    assert terminated and 0 < expected < 1
    assert reward == pytest.approx(expected) == info["scores"]["conll"]
    with pytest.raises(RuntimeError, match="reset"):
        env.step("done")


def test_a_player_that_knows_the_gold_can_give_a_link_at_a_time():
    document = corefgym.sample()[0]
    env = make(data=document)
    env.reset()
    replies = [f"{label}={it}" for it, label in enumerate(document.labels) if it != label]
    steps = [env.step(reply) for reply in [*replies, replies[0], "done"]]
    assert f"Linked so far: {replies[0]}\n" in steps[0][0]
    assert sum(step[1] for step in steps) == pytest.approx(1)
    assert steps[-1][4]["labels"].tolist() == document.labels


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("", "empty"),
        ("0=2, 1 and 3", "'1' is not a link"),
        ("0=2, 3=", "'3=' is not a link"),
        ("0=2, 1=999", "no mention 999"),
        ("done 0=2", "must come last"),
        ("0=-1", "not a link"),
        ("0=٢", "not a link"),
        pytest.param("0=" + "9" * 10**5, "not a link", id="long"),
    ],
)
def test_a_malformed_reply_costs_a_step_and_says_why(reply, reason):
    env = make(step_limit=2)
    env.reset(seed=0)
    prompt, *outcome, info = copy.copy(env).step(reply)
    assert outcome == [0, False, False] and info["illegal"]
    assert reason in info["error"] and info["error"] in prompt and prompt in env.observation_space
    assert "Linked so far: nothing" in prompt and prompt.endswith("Replies left: 1")
    assert [env.step(reply)[3] for _ in range(2)] == [False, True]


def test_linking_everything_ends_the_episode_in_a_batch_too():
    document = corefgym.sample()[0]
    envs = gymnasium.make_vec("corefgym/CorefText-v0", 2, data=document)
    envs.reset(seed=0)
    everything = "=".join(map(str, range(len(document.mentions)))) + ", 0=1"
    _, rewards, terminated, _, infos = envs.step((everything, "what?"))
    assert terminated.tolist() == [True, False]
    assert 0 < rewards[0] == pytest.approx(infos["scores"]["conll"][0])
