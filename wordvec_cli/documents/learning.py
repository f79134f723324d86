"""Word vectors for a collection of raw documents, with no training flags."""

from dataclasses import replace
from typing import Any

import numpy as np

from wordvec_cli.core.messages import WordvecError, log
from wordvec_cli.core.options.corpus import RunOptions, TextOptions, VocabOptions
from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.documents.embedding import document_text_options
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.streams import Scratch
from wordvec_cli.text.sources import Sources
from wordvec_cli.text.token_ids import TokenIds, read_token_ids
from wordvec_cli.text.tokenizers import unspaced_tokenizer
from wordvec_cli.train.word2vec.training import train_on_ids

_EPOCHS = 10
_TOKENS_TO_TRAIN = 30_000_000  # A larger collection gets fewer epochs.
_TOKENS_PER_COUNT, _HIGHEST_MIN_COUNT = 4_000_000, 10
_FEWEST_TOKENS = 1_000


def prose_options(text: TextOptions, vectors: WordVectors | None = None, sample: bytes = b"") -> TextOptions:
    """Complete `text` for raw prose: words in lower case, unless the user or the vectors say otherwise.

    Japanese and Chinese are segmented if `sample`, the start of the corpus, looks like them.
    """
    # With --group-by the default would be a token for each cell, which suits baskets and not prose.
    known = text if vectors is None else document_text_options(replace(text, group_by=None), vectors)
    if text.tokenizer is None and known.tokenizer in (None, "whitespace") and not known.delimiter:
        known = replace(known, tokenizer=unspaced_tokenizer(sample) or "words")
    if text.lowercase is None and not known.delimiter:
        has_capitals = vectors is not None and any(word.istitle() for word in vectors.words)
        known = replace(known, lowercase=not has_capitals)
    return replace(known, group_by=text.group_by).resolved()


def document_options(tokens: int, tokens_to_train: int = _TOKENS_TO_TRAIN) -> SgnsOptions:
    """The training options for a collection of this size. A wide window learns topics, not syntax."""
    epochs = min(max(round(tokens_to_train / tokens), 1), _EPOCHS)
    return SgnsOptions(window=50, epochs=epochs, lr=0.025, sample=3e-4, export="sum")


def train_for_documents(sources: Sources, min_count: int | None = None, **settings: Any) -> WordVectors:
    """Train vectors for the words of a collection. They are the same at any thread count.

    A large collection's rarest words get none. `settings` are fields of `SgnsOptions` that win over ours.
    """
    with read_token_ids(sources, None, VocabOptions(min_count=1)) as corpus:
        vectors = train_on_documents(corpus, sources.run, min_count, **settings)
    return vectors.described({**vectors.meta, "tokenizer": sources.text.settings()})


def train_on_documents(
    corpus: TokenIds, run: RunOptions, min_count: int | None, **settings: Any
) -> WordVectors:
    """As `train_for_documents`, for a collection that has been read."""
    options = replace(document_options(corpus.tokens), **settings)
    least = min(1 + corpus.tokens // _TOKENS_PER_COUNT, _HIGHEST_MIN_COUNT, corpus.occurrences[0])
    least = VocabOptions(min_count=least if min_count is None else min_count).min_count
    if not len(kept := np.flatnonzero(corpus.vocabulary.counts >= least)):
        raise WordvecError(f"{corpus.label}: no word occurs {least:,} times; lower --min-count")
    with Scratch(run.temp_dir) as store, ThreadTeam(thread_count(run.threads)) as team:
        corpus = corpus.keeping(kept, store, team.size)
        if corpus.tokens >= _FEWEST_TOKENS and corpus.length < 2 * corpus.tokens:
            return train_on_ids(corpus, options, team)
    # There is nothing to learn from. With random vectors, documents that share words are still near.
    log.info(f"{corpus.label}: too little text to learn from, so the word vectors are random")
    matrix = np.random.default_rng(options.seed).random((len(kept), options.dim)) - 0.5
    return WordVectors(corpus.vocabulary.words, matrix, counts=corpus.vocabulary.counts)
