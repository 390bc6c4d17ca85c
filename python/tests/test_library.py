import pickle
import signal
import threading
import time

import pytest

import corefgym

HELD_OUT = corefgym.sample(held_out=True)


@pytest.mark.filterwarnings("ignore:lost in writing")
@pytest.mark.parametrize("extension", ["conllu", "conll", "jsonl"])
def test_documents_survive_a_file_and_a_pickle(extension, tmp_path):
    corefgym.write(HELD_OUT, tmp_path / f"all.{extension}")
    read = corefgym.read(tmp_path)
    for before, after in zip(read, pickle.loads(pickle.dumps(read)), strict=True):
        assert (before.name, before.words) == (after.name, after.words)
        assert (before.mentions, before.labels) == (after.mentions, after.labels)
    assert corefgym.score(HELD_OUT, tmp_path)["conll"] == 1


def test_bad_files_raise_ordinary_exceptions(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        corefgym.read(tmp_path / "absent.conllu")
    with pytest.raises(FileNotFoundError, match="absent"):
        corefgym.Model.load(tmp_path / "absent")
    (tmp_path / "bad.conllu").write_text("# text = a\n1\ta\n")
    with pytest.raises(ValueError, match=r"bad\.conllu:\d"):
        corefgym.read(tmp_path)
    with pytest.raises(ValueError, match="not a corefgym model"):
        corefgym.Model.load(tmp_path / "bad.conllu")
    with pytest.raises(ValueError, match="must end in"):
        corefgym.write(HELD_OUT, tmp_path / "out.txt")
    with pytest.raises(FileNotFoundError, match=r"absent.out\.conllu"):
        corefgym.write(HELD_OUT, tmp_path / "absent/out.conllu")
    with pytest.raises(FileNotFoundError, match=r"absent.model"):
        corefgym.Model.shipped().save(tmp_path / "absent/model")


def test_documents_and_labels_score_alike():
    predicted = corefgym.same_head(HELD_OUT)
    response = [it.regrouped(labels) for it, labels in zip(HELD_OUT, predicted, strict=True)]
    for singletons in ("keep", "drop"):
        ours = corefgym.score_labels(
            [it.labels for it in HELD_OUT], predicted, singletons=singletons
        )
        theirs = corefgym.score(HELD_OUT, response, singletons=singletons)
        assert 0 < ours["conll"] == pytest.approx(theirs["conll"])
    pairwise = corefgym.score_labels([list("aaab")], [[0, 0, 1, 1]])["pairwise"]
    assert pairwise == pytest.approx({"precision": 1 / 2, "recall": 1 / 3, "f1": 0.4})
    with pytest.raises(ValueError, match="labels"):
        HELD_OUT[0].regrouped([0])


def test_a_trained_model_beats_same_head_and_survives_a_file(tmp_path):
    model = corefgym.train(corefgym.sample(), "q-lambda", config={"linear": {"gamma": 0.05}})
    assert (model.config["agent"], model.config["linear"]["gamma"]) == ("q-lambda", 0.05)
    baseline = corefgym.score_labels(corefgym.instances(HELD_OUT), corefgym.same_head(HELD_OUT))
    assert model.evaluate(HELD_OUT)["conll"] > baseline["conll"]

    model.save(tmp_path / "model")
    as_toml = corefgym.train(corefgym.sample(), config='agent = "q-lambda"\nlinear.gamma = 0.05')
    (tmp_path / "a.toml").write_text('agent = "q-lambda"\nlinear.gamma = 0.05')
    for other in (
        corefgym.train(corefgym.sample(), config=str(tmp_path / "a.toml")),
        corefgym.Model.load(tmp_path / "model"),
        pickle.loads(pickle.dumps(model)),
        as_toml,
    ):
        assert other.weights == model.weights
    assert corefgym.CorefEnv(HELD_OUT, prior=model).cap_cost()["recall_lost"] < 0.3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"agent": "dqn"}, "sarsa"),
        ({"config": {"epoch": 1}}, "epoch"),
        ({"config": "="}, "TOML"),
        ({"agent": "fitted-q", "config": {"linear": {"gamma": 0.5}}}, "no effect"),
    ],
)
def test_bad_training_settings_name_their_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        corefgym.train(HELD_OUT, **arguments)


def test_training_releases_the_gil_and_obeys_ctrl_c():
    # The timer's thread runs only if the GIL is free, and the training would take far longer.
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        corefgym.train(HELD_OUT, "sarsa", config={"epochs": 100_000})

    def is_busy():
        before = time.process_time()
        time.sleep(0.1)
        return time.process_time() - before > 0.005

    assert not all(is_busy() for _ in range(50))
