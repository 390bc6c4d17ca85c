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
