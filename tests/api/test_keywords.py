import ast
import inspect
import pickle
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

import wordvec_cli as wordvec
from tests.api.stub import STUB, render
from tests.corpora import two_topics
from wordvec_cli import api
from wordvec_cli.core.messages import for_caller
from wordvec_cli.core.options.base import Options
from wordvec_cli.formats.axes import listed_tests

LINES = [line.split() for line in two_topics(lines=100).decode().upper().splitlines()]
FUNCTIONS = [name for name in api.__all__ if name.islower()]


def test_keywords_give_what_the_option_classes_give():
    by_classes = api.train_sgns(
        LINES,
        api.SgnsOptions(dim=5),
        limits=api.VocabOptions(min_count=2),
        text=api.TextOptions(lowercase=True),
    )
    by_keywords = wordvec.train_sgns(LINES, dim=5, min_count=2, lowercase=True)
    assert by_keywords.words == by_classes.words
    assert by_keywords.words[0].islower()
    assert np.array_equal(by_keywords.matrix, by_classes.matrix)


def test_a_keyword_joins_a_class_and_wins_over_it():
    made = wordvec.train_sgns(LINES, api.SgnsOptions(dim=5, epochs=1), dim=3).meta["options"]
    assert (made["dim"], made["epochs"]) == (3, 1)


def test_a_related_group_serves_unless_a_value_would_be_lost():
    vectors = api.Vectors(list("abcde"), np.eye(5))
    assert len(api.analogy(vectors, "a", "b", "c", options=api.PredictOptions(count=1))) == 1
    with pytest.raises(api.OptionError, match="not PredictOptions"):
        api.analogy(vectors, "a", "b", "c", options=api.PredictOptions(popularity=0.5))


def test_a_subclass_may_add_a_plain_field():
    @dataclass(frozen=True, kw_only=True)
    class Noted(api.TextOptions):
        note: str = ""

    assert api.count_words([["A", "a"]], text=Noted(lowercase=True, note="x"), min_count=1).words == ["a"]


def test_repeatable_options_take_what_numpy_and_pandas_hold():
    assert api.IndexOptions(show=[2020]).show == ("2020",)
    assert api.BiasOptions(axis=np.array("race")).axis == "race"
    assert listed_tests(pd.Series(["flowers", "age"])) == ["flowers", "age"]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_field_of_a_functions_options_is_a_keyword(name):
    function = getattr(wordvec, name)
    parameters = inspect.signature(function).parameters
    for parameter in parameters.values():
        for group in getattr(parameter.annotation, "__args__", ()):
            if isinstance(group, type) and issubclass(group, Options):
                assert {spec.name for spec in group.specs()} <= parameters.keys()
    assert pickle.loads(pickle.dumps(function)) is function


def test_two_fields_of_one_name_are_told_apart_as_their_flags_are(folder):
    (folder / "c.txt").write_text("new,york,a b\n" * 9)
    wordvec.join_phrases("c.txt", "p.txt", delimiter="+", token_delimiter=",", threshold=0)
    assert (folder / "p.txt").read_text().startswith("new+york,a b\n")
    with pytest.raises(ValueError, match="`token_delimiter` must be one character"):
        wordvec.join_phrases("c.txt", "p.txt", token_delimiter="ab")


@pytest.mark.parametrize(
    ("keyword", "ours"),
    [("vector_size", "dim"), ("sg", "model"), ("workers", "threads"), ("mincount", "min_count")],
)
def test_an_unknown_keyword_names_ours(keyword, ours):
    with pytest.raises(TypeError, match=f"train_sgns.. has no keyword '{keyword}'; .* '{ours}'") as caught:
        wordvec.train_sgns(LINES, **{keyword: 1})
    assert isinstance(caught.value, wordvec.OptionError)


def test_errors_and_warnings_name_keywords(caplog):
    with pytest.raises(wordvec.OptionError, match=r"^`dim` must be at least 1, not 0$"):
        wordvec.SgnsOptions(dim=0)
    with pytest.raises(wordvec.WordvecError, match="lower `min_count` or give"):
        wordvec.count_words(LINES, min_count=10**6)
    wordvec.count_words([["猫が走るのを見た"]], min_count=1)
    assert 'pass tokenizer="ja"' in caplog.text


@pytest.mark.parametrize(
    ("message", "reworded"),
    [
        (
            "try --sample 0, or --tokenizer and --no-lowercase",
            "try sample=0, or `tokenizer` and lowercase=False",
        ),
        ("--resume needs --checkpoint FILE", "`resume` needs `checkpoint`"),
        ("the corpus's '--dim' isn't --as ids", "the corpus's '--dim' isn't form=\"ids\""),
        (
            "--a.txt: first run: wordvec convert --dim 5; lower -n",
            "--a.txt: first run: wordvec convert --dim 5; lower `count`",
        ),
    ],
)
def test_only_our_flags_are_reworded(message, reworded):
    wordvec.EncodeOptions(), wordvec.QueryOptions()
    assert for_caller(message) == reworded


def test_options_remember_what_was_given_through_a_copy():
    assert pickle.loads(pickle.dumps(wordvec.SgnsOptions(dim=100))).explicit == {"dim": 100}


def test_the_package_offers_the_api_lazily():
    assert all(getattr(wordvec, name) is getattr(api, name) for name in api.__all__)
    program = "import sys, wordvec_cli as w; assert 'numpy' not in sys.modules; "
    program += "w.neighbors; assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_stub_is_in_step_with_the_functions():
    stored, fresh = (ast.dump(ast.parse(text)) for text in (STUB.read_text(encoding="utf-8"), render()))
    assert stored == fresh, "run: python -m tests.api.stub"
