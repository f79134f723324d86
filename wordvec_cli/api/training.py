"""Train word vectors."""

import dataclasses
from typing import Any

from wordvec_cli.api.counting import load_vocabulary
from wordvec_cli.backends.choice import training_backend
from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.memory import require_memory
from wordvec_cli.core.options.base import parse_size
from wordvec_cli.core.options.counting import VocabOptions
from wordvec_cli.core.options.run import GloveRunOptions, ThreadOptions, TrainRunOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.options.training import (
    CheckpointOptions,
    GloveOptions,
    ModelOptions,
    SgnsOptions,
    SvdOptions,
)
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.core.report import log
from wordvec_cli.core.vectors import Vectors
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.formats.cooccurrences import open_cooccurrences
from wordvec_cli.formats.meta import read_meta
from wordvec_cli.formats.vocabulary import read_vocabulary
from wordvec_cli.streams import PathLike, input_name
from wordvec_cli.text.sources import Corpus
from wordvec_cli.train.checkpoints import Checkpointer
from wordvec_cli.train.epochs import run_epochs
from wordvec_cli.train.protocol import GloveJob, SgnsJob
from wordvec_cli.train.weights import finish
from wordvec_cli.train.word2vec.export import word_vectors


def train_sgns(
    corpus: Corpus,
    options: SgnsOptions | None = None,
    *,
    vocab: PathLike | Vocabulary | None = None,
    limits: VocabOptions | None = None,
    text: TextOptions | None = None,
    checkpoints: CheckpointOptions | None = None,
    run: TrainRunOptions | None = None,
    keep_ngrams: bool = True,
) -> Vectors:
    """Train skip-gram or CBOW vectors on files, folders or `-`.

    Without `vocab` the words are counted from the corpus. `limits`, if given, cut down either kind.
    With subwords, `keep_ngrams` puts the n-grams' table in the result, so that it answers for unseen words.
    """
    options, run = SgnsOptions.given(options), TrainRunOptions.given(run)
    checkpointer = Checkpointer("train-sgns", options, CheckpointOptions.given(checkpoints))
    if vocab is None or isinstance(vocab, Vocabulary):
        text = TextOptions.given(text).resolved()
    else:
        vocab, text = load_vocabulary(vocab, text)
    if vocab is not None and limits is not None:
        vocab = vocab.within(limits.min_count, limits.max_vocab)
        if not vocab:
            raise WordvecError(
                f"--vocab has no word that occurs {limits.min_count:,} times; lower --min-count"
            )
    if options.subwords is not None and keep_ngrams:
        require_memory(options.buckets * options.dim, "the n-grams", "lower --buckets or --dim")
    job = SgnsJob(corpus, vocab, VocabOptions.given(limits), text, options)
    with training_backend(run).sgns(job) as trainer:
        words = trainer.vocabulary.words
        log.info(f"training on {trainer.units:,} tokens of {len(words):,} words")
        run_epochs(trainer, options.epochs, options.lr, "tokens", checkpointer)
        weights = trainer.weights()
    del trainer  # and its buffers with it
    matrix, subwords = word_vectors(words, weights, options, keep_ngrams)
    used = dataclasses.replace(options, export="sum" if options.adds_contexts else "word")
    return Vectors(words, matrix, subwords, meta=_origin("train-sgns", used, text.settings()))


def train_glove(
    cooccurrences: PathLike,
    vocab: PathLike,
    options: GloveOptions | None = None,
    *,
    checkpoints: CheckpointOptions | None = None,
    run: GloveRunOptions | None = None,
) -> Vectors:
    """Train GloVe vectors on a file of co-occurrences and the vocabulary file that it was counted with."""
    options, run = GloveOptions.given(options), GloveRunOptions.given(run)
    checkpointer = Checkpointer("train-glove", options, CheckpointOptions.given(checkpoints))
    vocabulary, tokenizer = read_vocabulary(vocab), _recorded_tokenizer(cooccurrences, vocab)
    job = GloveJob(cooccurrences, vocabulary, input_name(vocab), options, parse_size(run.memory))
    with training_backend(run).glove(job) as trainer:
        log.info(f"training on {trainer.units:,} cells of {len(vocabulary):,} words")
        run_epochs(trainer, options.epochs, options.lr, "cells", checkpointer)
        weights = trainer.weights()
    del trainer
    matrix = finish(weights["inputs"][:, : options.dim], weights, options)
    return Vectors(vocabulary.words, matrix, meta=_origin("train-glove", options, tokenizer))


def train_svd(
    cooccurrences: PathLike,
    vocab: PathLike,
    options: SvdOptions | None = None,
    *,
    run: ThreadOptions | None = None,
) -> Vectors:
    """Factorise the positive PMI of a file of co-occurrences, into vectors of length 1."""
    from threadpoolctl import threadpool_limits

    from wordvec_cli.train.svd import positive_pmi, svd_vectors

    options, vocabulary = SvdOptions.given(options), read_vocabulary(vocab)
    require_memory(6 * len(vocabulary) * options.dim, "the decomposition", "lower --dim, or use fewer words")
    with open_cooccurrences(cooccurrences, vocabulary, vocab) as reader:
        pmi = positive_pmi(reader.blocks(), len(vocabulary), options)
    if not pmi.nnz:
        raise WordvecError(f"{reader.label}: no pair has a positive PMI; lower --shift, or count more text")
    log.info(f"factorising {pmi.nnz:,} positive cells of {len(vocabulary):,} words")
    with threadpool_limits(1):  # BLAS rounds differently at each thread count
        matrix = svd_vectors(pmi, options, thread_count(ThreadOptions.given(run).threads))
    tokenizer = _recorded_tokenizer(cooccurrences, vocab)
    return Vectors(vocabulary.words, matrix, meta=_origin("train-svd", options, tokenizer))


def _recorded_tokenizer(*paths: PathLike) -> dict[str, Any] | None:
    metas = (read_meta(path, tokenizer=dict) or {} for path in paths)
    return next((meta["tokenizer"] for meta in metas if "tokenizer" in meta), None)


def _origin(command: str, options: ModelOptions, tokenizer: dict[str, Any] | None) -> dict[str, Any]:
    origin = {"trainer": command, "options": dataclasses.asdict(options)}
    return origin if tokenizer is None else origin | {"tokenizer": tokenizer}
