import pytest

from wordvec_cli.core.errors import OptionError
from wordvec_cli.core.options.base import parse_size
from wordvec_cli.core.options.training import SgnsOptions


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"dim": 0}, "--dim must be at least 1, not 0"),
        ({"dim": 10**6}, "--dim must be at most 16,384"),
        ({"dim": 2.5}, "--dim must be of type int"),
        ({"lr": 0}, "--lr must be more than 0"),
        ({"lr": float("nan")}, "--lr must be a finite number"),
        ({"model": "glove"}, "--model must be one of skipgram, cbow"),
        ({"subwords": "6-3"}, "--subwords must be MIN-MAX"),
        ({"export": "sum", "loss": "hierarchical"}, "--export sum needs context vectors"),
    ],
)
def test_a_bad_value_names_its_flag(values, message):
    with pytest.raises(OptionError, match=message):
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


@pytest.mark.parametrize(("text", "size"), [("500M", 500 << 20), ("1.5 gb", 3 << 29), ("2GiB", 2 << 30)])
def test_sizes(text, size):
    assert parse_size(text) == size


@pytest.mark.parametrize("text", ["4", "0G", "-1G", "G", "1e9"])
def test_a_size_needs_a_number_and_a_unit(text):
    with pytest.raises(OptionError, match="--memory"):
        parse_size(text)
