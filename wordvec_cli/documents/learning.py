"""Word vectors for a collection of raw documents, with no training flags."""

from contextlib import ExitStack
from dataclasses import replace

import numpy as np

from wordvec_cli.core.options.counting import VocabOptions
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.documents.embedding import document_text_options
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.text.sources import Corpus
from wordvec_cli.text.token_ids import TokenIds, read_token_ids
from wordvec_cli.text.unspaced import unspaced_warning
from wordvec_cli.train.word2vec.training import train_on_ids

_EPOCHS = 10
_TOKENS_TO_TRAIN = 30_000_000  # A larger collection gets fewer epochs.
_FEWEST_TOKENS = 1_000


def prose_options(text: TextOptions, vectors: WordVectors | None = None, sample: bytes = b"") -> TextOptions:
    """Complete `text` for raw prose: words in lower case, unless the user or the vectors say otherwise.

    Japanese and Chinese are segmented if `sample`, the start of the corpus, looks like them.
    """
    known = text if vectors is None else document_text_options(text, vectors)
    if (
        text.tokenizer is None
        and known.tokenizer in (None, "whitespace")
        and not (known.delimiter or text.group_by)
    ):
        advice = unspaced_warning(sample, text) or ""
        known = replace(known, tokenizer=advice[-2:] if advice.endswith((" ja", " zh")) else "words")
    if text.lowercase is None and not known.delimiter:
        has_capitals = vectors is not None and any(word.istitle() for word in vectors.words)
        known = replace(known, lowercase=not has_capitals)
    return known.resolved()


def document_options(tokens: int) -> SgnsOptions:
    """The training options for a collection of this size. A wide window learns topics, not syntax."""
    epochs = min(max(round(_TOKENS_TO_TRAIN / tokens), 1), _EPOCHS)
    return SgnsOptions(window=50, epochs=epochs, lr=0.025, sample=3e-4, export="sum")


def train_for_documents(corpus: "Corpus | TokenIds", text: TextOptions, run: RunOptions) -> WordVectors:
    """Train vectors for the words of a collection. They are the same at any thread count."""
    with ExitStack() as stack:
        if not isinstance(corpus, TokenIds):
            corpus = stack.enter_context(read_token_ids(corpus, None, text, VocabOptions(min_count=1), run))
        options, vocabulary = document_options(corpus.tokens), corpus.vocabulary
        if corpus.tokens < _FEWEST_TOKENS or corpus.length == 2 * corpus.tokens:
            # There is nothing to learn from. With random vectors, documents that share words are still near.
            matrix = np.random.default_rng(options.seed).random((len(vocabulary), options.dim)) - 0.5
            vectors = WordVectors(vocabulary.words, matrix, counts=vocabulary.counts)
        else:
            vectors = train_on_ids(
                corpus, options, stack.enter_context(ThreadTeam(thread_count(run.threads)))
            )
    return vectors.described({**vectors.meta, "tokenizer": text.settings()})
