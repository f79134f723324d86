from collections import Counter

import pytest

from wordvec_cli.core.options.fairness import AXES
from wordvec_cli.formats.axes import swap_pairs


@pytest.mark.parametrize("axis", AXES)
def test_every_axis_has_pairs_to_swap_and_few_words_have_two_partners(axis):
    counts = Counter(word for pair in swap_pairs(axis) for word in pair)
    assert len(counts) > 15
    assert {word for word, count in counts.items() if count > 1} <= {"his", "her", "christian", "bible"}


def test_first_names_are_swapped_unless_they_are_words_too():
    pairs = swap_pairs("gender")
    assert {("he", "she"), ("john", "mary")} <= set(pairs)
    assert {"will", "mark", "rose", "virginia"}.isdisjoint(word for pair in pairs for word in pair)
