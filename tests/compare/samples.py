import csv
import io
from contextlib import ExitStack, contextmanager

import numpy as np

from wordvec_cli import api
from wordvec_cli.compare.corpora import JointCorpus
from wordvec_cli.compare.eras import EraReader
from wordvec_cli.streams import Scratch
from wordvec_cli.text.sources import find_sources


def lines(seed, bank, count=120):
    """Lines on money and on rivers, with `bank` in those of one topic. `=x` is in both."""
    rng = np.random.default_rng(seed)
    for topic in ["money", "river"] * (count // 2):
        words = [f"{topic}{number}" for number in rng.integers(8, size=10)]
        yield " ".join(rng.permutation([*words, "=x", *["bank"] * (topic == bank)]))


def table(outcome):
    return list(csv.DictReader(io.StringIO(outcome.ok().text), delimiter="\t", quoting=csv.QUOTE_NONE))


@contextmanager
def joined(*corpora):
    """The corpora as they are just before training."""
    with ExitStack() as files:

        def new_store():
            return files.enter_context(Scratch())

        reader = EraReader(new_store, None)
        texts = [reader.corpus(find_sources(corpus), str(at)) for at, corpus in enumerate(corpora)]
        yield JointCorpus(texts, reader.counter.table, api.CompareOptions(min_count=2), new_store())
