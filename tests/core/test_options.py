from pathlib import Path

import numpy as np
import pytest

from wordvec_cli.core.messages import OptionError, naming_flags
from wordvec_cli.core.options.base import ThreadOptions, parse_size
from wordvec_cli.core.options.corpus import RunOptions
from wordvec_cli.core.options.training import GloveRunOptions, SgnsOptions


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"dim": 0}, "--dim must be at least 1, not 0"),
        ({"dim": 10**6}, "--dim must be at most 16,384"),
        ({"dim": 2.5}, "--dim must be of type int"),
        ({"dim": True}, "--dim must be of type int, not True"),
        ({"lr": np.True_}, "--lr must be of type float"),
        ({"center": 1}, "--center must be of type bool"),
        ({"lr": 0}, "--lr must be more than 0"),
        ({"lr": float("nan")}, "--lr must be a finite number"),
        ({"model": "glove"}, "--model must be one of skipgram, cbow"),
        ({"subwords": "6-3"}, "--subwords must be MIN-MAX"),
        ({"export": "sum", "loss": "hierarchical"}, "--export sum needs context vectors"),
    ],
)
def test_a_bad_value_names_its_flag(values, message):
    with naming_flags(), pytest.raises(OptionError, match=message):
        SgnsOptions(**values)


@pytest.mark.parametrize(
    ("values", "adds"),
    [
        ({}, True),
        ({"export": "word"}, False),
        ({"loss": "hierarchical"}, False),
        ({"subwords": "3-6"}, False),
        ({"subwords": "3-6", "export": "sum"}, True),
    ],
)
def test_the_default_export_follows_the_method(values, adds):
    assert SgnsOptions(**values).adds_contexts is adds
    assert (SgnsOptions(**values).context_weight(2_000_000 * 4) > 0.5) is adds


@pytest.mark.parametrize(("text", "size"), [("500M", 500 << 20), ("1.5 gb", 3 << 29), ("2GiB", 2 << 30)])
def test_sizes(text, size):
    assert parse_size(text) == size


@pytest.mark.parametrize("text", ["4", "0G", "-1G", "G", "1e9"])
def test_a_size_needs_a_number_and_a_unit(text):
    with pytest.raises(OptionError, match="`memory`"):
        parse_size(text)


def test_numpy_numbers_and_paths_become_plain_values():
    options = SgnsOptions(dim=np.int64(8), lr=np.float32(0.5), center=np.False_)
    assert [(value, type(value)) for value in (options.dim, options.lr, options.center)] == [
        (8, int),
        (0.5, float),
        (False, bool),
    ]
    assert RunOptions(temp_dir=Path("scratch")).temp_dir == "scratch"


def test_any_run_class_serves_for_any_other():
    assert GloveRunOptions.given(ThreadOptions(threads=3)) == GloveRunOptions(threads=3)
    assert ThreadOptions.given(GloveRunOptions(threads=3)).threads == 3
    with pytest.raises(OptionError, match=r"expected RunOptions\(...\) or None, not dict"):
        RunOptions.given({"threads": 3})


@pytest.mark.parametrize(("tokens", "weight"), [(10, 0), (2e6, 0), (4e6, 0.5), (8e6, 1), (1e10, 1)])
def test_skipgrams_contexts_fade_in_with_the_corpus(tokens, weight):
    assert SgnsOptions().context_weight(tokens) == weight
    assert (
        SgnsOptions(export="sum").context_weight(tokens)
        == SgnsOptions(model="cbow").context_weight(tokens)
        == 1
    )


def test_subwords_take_a_small_share_of_the_contexts():
    shares = [SgnsOptions(subwords="3-6").context_weight(tokens) for tokens in (10**6, 10**7)]
    assert shares == [0, 0.3]
