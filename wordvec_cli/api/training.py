"""Train word vectors."""

import dataclasses
import os
from collections.abc import Mapping
from typing import Any

from wordvec_cli.api.continuing import describe_start, load_start
from wordvec_cli.api.counting import load_vocabulary, warn_if_swapped_otherwise
from wordvec_cli.api.vector_files import vector_inputs
from wordvec_cli.api.vectors import Vectors
from wordvec_cli.backends.choice import training_backend
from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.memory import require_memory
from wordvec_cli.core.options.base import parse_size
from wordvec_cli.core.options.counting import VocabOptions
from wordvec_cli.core.options.run import GloveRunOptions, ThreadOptions, TrainRunOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.options.training import (
    CheckpointOptions,
    Export,
    GloveOptions,
    InitOptions,
    ModelOptions,
    SgnsOptions,
    SvdOptions,
)
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.core.report import log
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.formats.cooccurrences import open_cooccurrences
from wordvec_cli.formats.meta import read_meta
from wordvec_cli.formats.vocabulary import VocabularySource, read_vocabulary, read_vocabulary_meta
from wordvec_cli.streams import PathLike, check_output, check_path, input_name
from wordvec_cli.text.sources import Corpus, find_sources_for
from wordvec_cli.train.checkpoints import Checkpointer
from wordvec_cli.train.continuing import ContinuingTrainer
from wordvec_cli.train.epochs import run_epochs
from wordvec_cli.train.protocol import GloveJob, SgnsJob
from wordvec_cli.train.weights import finish
from wordvec_cli.train.word2vec.export import word_vectors


def train_sgns(
    corpus: Corpus,
    options: SgnsOptions | None = None,
    *,
    vocab: VocabularySource | None = None,
    limits: VocabOptions | None = None,
    text: TextOptions | None = None,
    checkpoints: CheckpointOptions | None = None,
    run: TrainRunOptions | None = None,
    keep_ngrams: bool = True,
    init: Vectors | PathLike | None = None,
    moving: InitOptions | None = None,
) -> Vectors:
    """Train skip-gram or CBOW vectors on files, folders, `-`, an open file or lists of tokens.

    Without `vocab` the words are counted from the corpus. With it, only the `limits` that are set apply.
    With subwords, `keep_ngrams` puts the n-grams' table in the result, so that it answers for unseen words.
    `init` has vectors to start from, and `moving` says how far they may move.
    """
    options, run, text = SgnsOptions.given(options), TrainRunOptions.given(run), TextOptions.given(text)
    limits, moving = VocabOptions.given(limits), InitOptions.given(moving)
    checkpoints = CheckpointOptions.given(checkpoints)
    old, options = load_start(init, moving, options, run)
    checkpointer = Checkpointer("train-sgns", options, checkpoints, **describe_start(old, moving))
    sources = find_sources_for(
        corpus, text, list(filter(None, [checkpoints.checkpoint])), vocab, *vector_inputs(init)
    )
    if vocab is None:
        vocabulary, text = None, text.preferred_to(None if old is None else old.meta.get("tokenizer"))
    else:
        vocabulary, text = _limited_vocabulary(vocab, limits, text)
    if options.subwords is not None and keep_ngrams:
        require_memory(options.buckets * options.dim, "the n-grams", "lower --buckets or --dim")
    trained = options if old is None else dataclasses.replace(options, dim=options.dim + 1)  # for a bias
    with training_backend(run).sgns(SgnsJob(sources, vocabulary, limits, text, trained)) as trainer:
        vocabulary, context_weight = trainer.vocabulary, options.context_weight(trainer.units)
        log.info(f"training on {trainer.units:,} tokens of {len(vocabulary):,} words")
        if old is not None:
            vectors = _continued(
                ContinuingTrainer(trainer, old, moving, options.epochs), options, "tokens", checkpointer
            )
            return vectors.described(_origin("train-sgns", options, text.settings()) | _start(old, moving))
        run_epochs(trainer, options.epochs, options.lr, "tokens", checkpointer)
        weights = trainer.weights()
    del trainer  # and its buffers with it
    matrix, subwords = word_vectors(vocabulary.words, weights, options, keep_ngrams, context_weight)
    exports: dict[float, Export] = {0: "word", 1: "sum"}
    used = dataclasses.replace(options, export=exports.get(context_weight))
    meta = _origin("train-sgns", used, text.settings()) | {"context_weight": round(context_weight, 4)}
    return Vectors(vocabulary.words, matrix, subwords, meta=meta, counts=vocabulary.counts)


def _limited_vocabulary(
    vocab: VocabularySource, limits: VocabOptions, text: TextOptions
) -> tuple[Vocabulary, TextOptions]:
    vocabulary, text = load_vocabulary(vocab, text)
    warn_if_swapped_otherwise(vocabulary, text)
    vocabulary = vocabulary.within(limits.explicit.get("min_count", 1), limits.max_vocab)
    if not vocabulary:
        raise WordvecError(f"--vocab has no word that occurs {limits.min_count:,} times; lower --min-count")
    return vocabulary, text


def train_glove(
    cooccurrences: PathLike,
    vocab: VocabularySource,
    options: GloveOptions | None = None,
    *,
    checkpoints: CheckpointOptions | None = None,
    run: GloveRunOptions | None = None,
    init: Vectors | PathLike | None = None,
    moving: InitOptions | None = None,
) -> Vectors:
    """Train GloVe vectors on a file of co-occurrences and the vocabulary that it was counted with.

    `init` has vectors to start from, and `moving` says how far they may move.
    """
    options, run = GloveOptions.given(options), GloveRunOptions.given(run)
    checkpoints, moving = CheckpointOptions.given(checkpoints), InitOptions.given(moving)
    old, options = load_start(init, moving, options, run)
    checkpointer = Checkpointer("train-glove", options, checkpoints, **describe_start(old, moving))
    if checkpoints.checkpoint is not None:
        check_output(checkpoints.checkpoint, inputs=[cooccurrences, vocab, *vector_inputs(init)])
    vocabulary, name, tokenizer = _counted_with(cooccurrences, vocab)
    meta = _origin("train-glove", options, tokenizer)
    job = GloveJob(cooccurrences, vocabulary, name, options, parse_size(run.memory))
    with training_backend(run).glove(job) as trainer:
        log.info(f"training on {trainer.units:,} cells of {len(vocabulary):,} words")
        if old is not None:
            vectors = _continued(
                ContinuingTrainer(trainer, old, moving, options.epochs), options, "cells", checkpointer
            )
            return vectors.described(meta | _start(old, moving))
        run_epochs(trainer, options.epochs, options.lr, "cells", checkpointer)
        weights = trainer.weights()
    del trainer
    matrix = finish(weights["inputs"][:, : options.dim], weights, options.adds_contexts, options.center)
    return Vectors(vocabulary.words, matrix, meta=meta, counts=vocabulary.counts)


def _continued(
    trainer: ContinuingTrainer, options: SgnsOptions | GloveOptions, unit: str, checkpointer: Checkpointer
) -> Vectors:
    run_epochs(trainer, options.epochs, options.lr, unit, checkpointer)
    return Vectors.of(trainer.merged())


def _start(old: Vectors, moving: InitOptions) -> dict[str, Any]:
    return {"init": dataclasses.asdict(moving) | {"words": len(old), "made": dict(old.meta)}}


def train_svd(
    cooccurrences: PathLike,
    vocab: VocabularySource,
    options: SvdOptions | None = None,
    *,
    run: ThreadOptions | None = None,
) -> Vectors:
    """Factorise the positive PMI of a file of co-occurrences, into vectors of length 1."""
    from threadpoolctl import threadpool_limits

    from wordvec_cli.train.svd import positive_pmi, svd_vectors

    options, (vocabulary, name, tokenizer) = SvdOptions.given(options), _counted_with(cooccurrences, vocab)
    require_memory(6 * len(vocabulary) * options.dim, "the decomposition", "lower --dim, or use fewer words")
    with open_cooccurrences(cooccurrences, vocabulary, name) as reader:
        pmi = positive_pmi(reader.blocks(), len(vocabulary), options)
    if not pmi.nnz:
        raise WordvecError(f"{reader.label}: no pair has a positive PMI; lower --shift, or count more text")
    log.info(f"factorising {pmi.nnz:,} positive cells of {len(vocabulary):,} words")
    with threadpool_limits(1):  # BLAS rounds differently at each thread count
        matrix = svd_vectors(pmi, options, thread_count(ThreadOptions.given(run).threads))
    return Vectors(
        vocabulary.words, matrix, meta=_origin("train-svd", options, tokenizer), counts=vocabulary.counts
    )


def _counted_with(
    cooccurrences: PathLike, vocab: VocabularySource
) -> tuple[Vocabulary, str, Mapping[str, Any] | None]:
    """The vocabulary, its name in messages, and the tokeniser that either input records."""
    check_path(cooccurrences, "cooccurrences")
    vocabulary, tokenizer = (
        read_vocabulary(vocab),
        (read_meta(cooccurrences, tokenizer=dict) or {}).get("tokenizer"),
    )
    if not isinstance(vocab, str | os.PathLike):
        return vocabulary, "the vocabulary", tokenizer or vocabulary.tokenizer
    return vocabulary, input_name(vocab), tokenizer or read_vocabulary_meta(vocab).get("tokenizer")


def _origin(command: str, options: ModelOptions, tokenizer: Mapping[str, Any] | None) -> dict[str, Any]:
    origin = {"trainer": command, "options": dataclasses.asdict(options)}
    return origin if tokenizer is None else origin | {"tokenizer": dict(tokenizer)}
