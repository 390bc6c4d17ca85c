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


def texts_of(resolution):
    return [[span.text for span in cluster] for cluster in resolution.clusters]


def test_entities_have_names_types_and_confidences_and_edits_give_the_rewriting():
    text = "🌧 Ada lost her key. She cried."
    resolution = corefgym.resolve(text)
    (ada,) = resolution.entities
    assert (ada.name, ada.type) == ("Ada", "person")
    assert [mention[:3] for mention in ada.mentions] == resolution.clusters[0]
    assert all(0.5 < mention.confidence < 1 for mention in ada.mentions)
    for edit in reversed(resolution.edits):
        text = text[: edit.start] + edit.replacement + text[edit.end :]
    assert text == resolution.rewritten == "🌧 Ada lost Ada's key. Ada cried."


def test_min_confidence_holds_back_replacements():
    assert corefgym.resolve(TEXTS[0], min_confidence=1).rewritten == TEXTS[0]
    with pytest.raises(ValueError, match="from 0 to 1"):
        corefgym.resolve(TEXTS[0], min_confidence=90)


def test_corrected_clusters_are_rewritten():
    text = "Zoë met Ada. She smiled."
    assert corefgym.rewrite(text, [[(8, 11), (13, 16, "She")]]) == "Zoë met Ada. Ada smiled."
    with pytest.raises(ValueError, match=r"\(13, 99\)"):
        corefgym.rewrite(text, [[(0, 3), (13, 99)]])


def test_other_languages_are_refused_skipped_or_read():
    spanish = "María compró un libro. Yo he leído el libro y he hablado con ella."
    with pytest.raises(ValueError, match=r"index 1.*Spanish"):
        corefgym.resolve([TEXTS[0], spanish])
    assert corefgym.resolve(spanish, other_languages="skip") == corefgym.Resolution([], spanish)


def test_given_speakers_keep_their_pronouns_apart():
    turns = [("Nora", "I sold my boat"), ("Omar", "I sold my van")]
    resolution = corefgym.resolve(corefgym.Text.from_turns(turns))
    assert [[span.start for span in it] for it in resolution.clusters] == [[0, 7], [15, 22]]


def test_a_callers_words_and_mentions_are_used():
    words = ["Zoë Lee", "lost", "her", "key", ".", "She", "cried", "."]
    for given in [words, [words[:5], [], words[5:]]]:
        (entity,) = corefgym.resolve(corefgym.Text.from_words(given)).entities
        assert [mention.words for mention in entity.mentions] == [(0, 1), (2, 3), (5, 6)]
    text = corefgym.Text.from_words(words, mentions=[(5, 6), (0, 1)])
    assert texts_of(corefgym.resolve(text)) == [["Zoë Lee", "She"]]
    text = corefgym.Text(TEXTS[0], mentions=[(0, 3), (9, 12)])
    assert texts_of(corefgym.resolve(text)) == [["Ada", "her"]]


def test_words_are_not_taken_for_texts_and_bad_spans_are_named():
    with pytest.raises(ValueError, match="from_words"):
        corefgym.resolve(["Ada", "lost", "her", "key"])
    with pytest.raises(TypeError, match="from_words"):
        corefgym.resolve([["Ada", "lost", "her", "key"]])
    with pytest.raises(ValueError, match=r"\(1, 3\) is not a span"):
        corefgym.Text.from_words(["Ada", "ran"], mentions=[(1, 3)])
    with pytest.raises(ValueError, match="mention at index 0"):
        corefgym.resolve(corefgym.Text("Ada ran.", mentions=[(4, 99)]))


def test_a_spacy_doc_keeps_its_tokens():
    import spacy

    nlp = spacy.blank("en")
    text = "\n Ada  lost her key.\n\nShe cried."
    plain = nlp(text)
    nlp.add_pipe("sentencizer")
    for doc in [plain, nlp(text)]:
        (entity,) = corefgym.resolve(doc).entities
        assert [doc[slice(*it.words)].text for it in entity.mentions] == ["Ada", "her", "She"]
    given = corefgym.Text.from_spacy(plain, mentions=[plain[1:2], plain[4:5]])
    assert [texts_of(it) for it in corefgym.resolve([given])] == [[["Ada", "her"]]]


def test_each_row_of_a_file_is_a_text(tmp_path):
    (tmp_path / "a.csv").write_text("key,body\nx,Ada lost her key.\ny,She cried.\n")
    texts = corefgym.read_texts(tmp_path / "a.csv", text_field="body", id_field="key")
    assert [text.id for text in texts] == ["x", "y"]
    assert [it.rewritten for it in corefgym.resolve(texts)] == ["Ada lost Ada's key.", "She cried."]
    with pytest.raises(ValueError, match=r"a\.csv:1: there is no field"):
        corefgym.read_texts(tmp_path / "a.csv")
    with pytest.raises(FileNotFoundError):
        corefgym.read_texts(tmp_path / "b.csv")
