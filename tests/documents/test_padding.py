import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wordvec_cli.core.options.documents import EncodeOptions
from wordvec_cli.documents.encoding import Padder
from wordvec_cli.kernels.text.interning import LINE_END, UNKNOWN

ENDS = st.sampled_from(["pre", "post"])
LINES = st.lists(st.lists(st.sampled_from([UNKNOWN, *range(9)]), max_size=20), min_size=1)


def plainly(line, length, pad, truncate):
    ids = [1 if word == UNKNOWN else word + 2 for word in line]
    ids = ids[:length] if truncate == "post" else ids[-length:]
    zeros = [0] * (length - len(ids))
    return ids + zeros if pad == "post" else zeros + ids


@given(LINES, st.integers(1, 8), ENDS, ENDS, st.integers(1, 30))
def test_rows_do_not_depend_on_where_blocks_end(lines, length, pad, truncate, blocks):
    stream = np.array([word for line in lines for word in [*line, LINE_END]], np.int32)
    padder = Padder(length, EncodeOptions(pad=pad, truncate=truncate))
    rows = np.concatenate(list(padder.rows(np.array_split(stream, blocks))))
    assert rows.tolist() == [plainly(line, length, pad, truncate) for line in lines]
    assert padder.cut_lines == sum(len(line) > length for line in lines)
    assert padder.unknown_tokens == sum(line.count(UNKNOWN) for line in lines)
