import pickle

import pytest

import corefgym


@pytest.mark.parametrize("scheme", ["gum", "ontonotes"])
def test_offsets_count_code_points(scheme):
    resolution = corefgym.resolve("\ufeff🌧\r\n\r\nAda lost her key.", scheme)
    assert resolution.clusters == [[(6, 9, "Ada"), (15, 18, "her")]]
    assert resolution.rewritten == "\ufeff🌧\r\n\r\nAda lost Ada's key."


def test_blank_text_has_no_entities():
    assert corefgym.resolve(" \n") == corefgym.Resolution([], " \n")


def test_unusable_models_are_refused():
    with pytest.raises(ValueError, match="ontonotes"):
        corefgym.resolve("Hello.", "onto")
    model = corefgym.train(corefgym.sample(), "sarsa", config={"epochs": 1})
    with pytest.raises(ValueError, match="gold mentions"):
        corefgym.resolve("Hello.", model)


TEXTS = ["Ada lost her key. She cried.", " ", "The dogs barked. They were hungry."]


def test_many_texts_resolve_as_each_does_alone():
    assert corefgym.resolve(iter(TEXTS)) == [corefgym.resolve(text) for text in TEXTS]
    assert corefgym.resolve([]) == []


def test_parsed_text_is_clustered_pickled_and_written(tmp_path):
    parsed = pickle.loads(pickle.dumps(corefgym.parse(TEXTS)))
    assert [(it.name, len(it.words)) for it in parsed] == [
        ("text-1", 8),
        ("text-2", 0),
        ("text-3", 8),
    ]
    model = corefgym.Model.shipped()
    with pytest.raises(ValueError, match="predicted"):
        model.cluster(parsed)
    corefgym.write(model.cluster(parsed, mentions="predicted"), tmp_path / "all.conllu")
    assert "\tPRP$\t_\t4\tnmod:poss\t" in (tmp_path / "all.conllu").read_text()
    ada, _ = corefgym.read(tmp_path)
    linked = [span for span, label in zip(ada.mentions, ada.labels, strict=True) if label == 0]
    assert [ada.words[start] for start, _ in linked] == ["Ada", "her", "She"]


def test_written_documents_need_distinct_names(tmp_path):
    with pytest.raises(ValueError, match="named text-1"):
        corefgym.write([corefgym.parse("Yes."), corefgym.parse("No.")], tmp_path / "all.conllu")
    corefgym.write(corefgym.parse({"yes": "Yes.", "no": "No."}), tmp_path / "all.conllu")
    assert [it.name for it in corefgym.read(tmp_path)] == ["yes", "no"]


@pytest.mark.filterwarnings("ignore:lost in writing")
def test_documents_get_the_syntax_that_features_need(tmp_path):
    corefgym.write(corefgym.sample(held_out=True), tmp_path / "bare.jsonl")
    bare = corefgym.read(tmp_path)
    with pytest.raises(ValueError, match="syntax"):
        corefgym.instances(bare)
    instances = pickle.loads(pickle.dumps(corefgym.instances(corefgym.parse(bare))))
    assert list(map(len, instances)) == [len(it.mentions) for it in bare]
    model = corefgym.Model.shipped()
    assert 0.5 < model.evaluate(bare, mentions="predicted")["mentions"]["f1"] < 1
