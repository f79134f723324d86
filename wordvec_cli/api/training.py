"""Train word vectors."""

import functools
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from wordvec_cli.api.text import load_vocabulary, warn_if_swapped_otherwise
from wordvec_cli.api.vectors import Vectors, as_vectors, vector_inputs
from wordvec_cli.backends import cluster_backend
from wordvec_cli.backends.local import LocalBackend
from wordvec_cli.core.limits import require_memory
from wordvec_cli.core.messages import OptionError, WordvecError, log
from wordvec_cli.core.options.base import ThreadOptions, as_flags, flag_of, parse_size
from wordvec_cli.core.options.corpus import TextOptions, VocabOptions
from wordvec_cli.core.options.training import (
    CheckpointOptions,
    GloveOptions,
    GloveRunOptions,
    InitOptions,
    ModelOptions,
    SgnsOptions,
    SvdOptions,
    TrainRunOptions,
)
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.formats.meta import read_meta
from wordvec_cli.formats.vocabulary import VocabularySource, read_vocabulary, read_vocabulary_meta
from wordvec_cli.streams import PathLike, check_files, check_path, is_path
from wordvec_cli.text.sources import Corpus, find_sources_for
from wordvec_cli.train.continuing import Start, describe_start
from wordvec_cli.train.epochs import Checkpointer, train
from wordvec_cli.train.export import glove_vectors, word2vec_vectors
from wordvec_cli.train.protocol import GloveJob, SgnsJob

if TYPE_CHECKING:
    from wordvec_cli.backends.dask.backend import DaskBackend

Settings = Mapping[str, Any] | None  # a tokeniser's, if they are known
Options = TypeVar("Options", SgnsOptions, GloveOptions)
_SMALL_CORPUS = 10_000_000  # tokens


def train_sgns(
    corpus: Corpus,
    options: SgnsOptions = SgnsOptions(),
    *,
    vocab: VocabularySource | None = None,
    limits: VocabOptions = VocabOptions(),
    text: TextOptions = TextOptions(),
    checkpoints: CheckpointOptions = CheckpointOptions(),
    run: TrainRunOptions = TrainRunOptions(),
    keep_ngrams: bool = True,
    init: Vectors | PathLike | None = None,
    moving: InitOptions = InitOptions(),
) -> Vectors:
    """Train skip-gram or CBOW vectors on files, folders, `-`, an open file or lists of tokens.

    Without `vocab` the words are counted from the corpus. With it, only the `limits` that are set apply.
    With subwords, `keep_ngrams` puts the n-grams' table in the result, so that it answers for unseen words.
    `init` has vectors to start from, and `moving` says how far they may move.
    """
    if options.preset and (init is not None or run.device == "cuda"):  # the preset must not add n-grams there
        options = options.with_defaults(subwords=None)
    start, options = _load_start(init, moving, options, run)

    @functools.cache
    def checkpointer(final: SgnsOptions) -> Checkpointer:
        return Checkpointer("train-sgns", final, checkpoints, **describe_start(start))

    if options.preset is None:  # the options are final, so a wrong checkpoint can be refused at once
        checkpointer(options)
    outputs = {"--checkpoint": checkpoints.checkpoint or None}
    sources = find_sources_for(corpus, text, run, outputs, vocab, *vector_inputs(init))
    if vocab is None:
        vocabulary, text = None, text.preferred_to(start.old.meta.get("tokenizer") if start else None)
    else:
        vocabulary, text = _limited_vocabulary(vocab, limits, text)
    job = SgnsJob(sources.read_as(text), vocabulary, limits, options)
    tokenizer = _kept_tokenizer(start, text.settings())
    if start is not None:
        vectors = LocalBackend(run).continue_sgns(job, start, checkpointer)
        return _described(vectors, "train-sgns", options, tokenizer)
    with _backend(run).sgns(job) as trainer:
        options = trainer.data.options or options
        if options.subwords is not None and keep_ngrams:
            require_memory(options.buckets * options.dim, "the n-grams", "lower --buckets or --dim")
        trained = train(trainer, options, checkpointer(options))
    del trainer  # frees its buffers
    if trained.units < _SMALL_CORPUS and options.preset is None:
        log.info("on a corpus this small, --preset best gives much better vectors for a longer run")
    return _described(word2vec_vectors(trained, options, keep_ngrams), "train-sgns", options, tokenizer)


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
    options: GloveOptions = GloveOptions(),
    *,
    checkpoints: CheckpointOptions = CheckpointOptions(),
    run: GloveRunOptions = GloveRunOptions(),
    init: Vectors | PathLike | None = None,
    moving: InitOptions = InitOptions(),
) -> Vectors:
    """Train GloVe vectors on a file of co-occurrences and the vocabulary that it was counted with.

    `init` has vectors to start from, and `moving` says how far they may move.
    """
    start, options = _load_start(init, moving, options, run)
    checkpointer = Checkpointer("train-glove", options, checkpoints, **describe_start(start))
    check_files([cooccurrences, vocab, *vector_inputs(init)], {"--checkpoint": checkpoints.checkpoint})
    vocabulary, tokenizer = _counted_with(cooccurrences, vocab)
    job = GloveJob(cooccurrences, vocabulary, options, parse_size(run.memory))
    tokenizer = _kept_tokenizer(start, tokenizer)
    if start is not None:
        vectors = LocalBackend(run).continue_glove(job, start, checkpointer)
    else:
        with _backend(run).glove(job) as trainer:
            vectors = glove_vectors(train(trainer, options, checkpointer), options)
    return _described(vectors, "train-glove", options, tokenizer)


def train_svd(
    cooccurrences: PathLike,
    vocab: VocabularySource,
    options: SvdOptions = SvdOptions(),
    *,
    run: ThreadOptions = ThreadOptions(),
) -> Vectors:
    """Factorise the positive PMI of a file of co-occurrences, into vectors of length 1."""
    from wordvec_cli.train.svd import factorise  # SciPy is slow to import

    threads = thread_count(run.threads)
    vocabulary, tokenizer = _counted_with(cooccurrences, vocab)
    vectors = factorise(cooccurrences, vocabulary, options, threads)
    return _described(vectors, "train-svd", options, tokenizer)


def _backend(run: TrainRunOptions) -> "LocalBackend | DaskBackend":
    if run.device == "cpu":
        return cluster_backend(run) or LocalBackend(run)
    from wordvec_cli.backends.cuda.backend import CudaBackend

    return CudaBackend(run)


def _load_start(
    init: Vectors | PathLike | None, moving: InitOptions, options: Options, run: TrainRunOptions
) -> tuple[Start | None, Options]:
    """Load the vectors to start from, if any, and give the options their dimension."""
    if init is None:
        if moving != InitOptions():
            raise OptionError("--freeze and --drift need --init VECTORS")
        if "drift" in moving.explicit:
            log.warning("--drift has no effect without --init")
        return None, options
    clashes = {
        "--scheduler": run.scheduler is not None,
        "--device cuda": run.device == "cuda",
        "--keep-contexts": getattr(options, "keep_contexts", None),
        "--loss hierarchical": getattr(options, "loss", None) == "hierarchical",
    }
    for flag in filter(clashes.get, clashes):
        raise OptionError(f"--init cannot be used with {flag}; leave out one or the other")
    old = as_vectors(init, threads=run.threads)
    if options.explicit.get("dim", old.dim) != old.dim:
        raise OptionError(f"{old.name}: has {old.dim:,} dimensions, not {options.dim:,}; leave out --dim")
    for name in sorted(options.explicit.keys() & {"export", "center", "context_share"}):
        log.warning(f"{flag_of(name)} has no effect with --init")
    if old.contexts is not None:
        log.warning(f"{old.name}: --init leaves out its context vectors; for 'wordvec predict', train afresh")
    if isinstance(options, SgnsOptions) and options.subwords is not None:
        _check_ngrams(old, options)
    return Start(old, moving), options.with_defaults(dim=old.dim)


def _check_ngrams(old: Vectors, options: SgnsOptions) -> None:
    if (ngrams := old.subwords) is None:
        require_memory(options.buckets * old.dim, "the n-grams", "lower --buckets")
        return
    lengths, buckets = (ngrams.shortest, ngrams.longest), len(ngrams.stored)
    if options.ngram_lengths != lengths or options.explicit.get("buckets", buckets) != buckets:
        raise OptionError(
            f"{old.name}: its n-grams use --subwords {lengths[0]}-{lengths[1]} --buckets {buckets}; "
            "leave out both options to go on training them"
        )


def _kept_tokenizer(start: Start | None, used: Settings) -> Settings:
    """Return the tokeniser for the result's metadata. The old vectors' wins, with a warning if it differs."""
    recorded = start.old.meta.get("tokenizer") if start else None
    if start is None or recorded is None or used is None:
        return recorded or used
    before, now = _tokenizer_flags(recorded), _tokenizer_flags(used)
    if before == now:
        return used
    log.warning(
        f"{start.old.name}: made with {before}, but this corpus is read with {now}; known words may be "
        "taken for new ones, and the result keeps the old tokeniser"
    )
    return dict(recorded)


def _tokenizer_flags(settings: Mapping[str, Any]) -> str:
    named = {name: value for name, value in settings.items() if value and not name.startswith("swap")}
    return as_flags(dict(sorted(named.items(), reverse=True)))


def _counted_with(cooccurrences: PathLike, vocab: VocabularySource) -> tuple[Vocabulary, Settings]:
    """Return the vocabulary, and the tokeniser in either input's metadata."""
    check_path(cooccurrences, "cooccurrences")
    vocabulary, counted = read_vocabulary(vocab), read_meta(cooccurrences, tokenizer=dict) or {}
    if not counted.get("tokenizer"):
        counted = read_vocabulary_meta(vocab) if is_path(vocab) else {"tokenizer": vocabulary.tokenizer}
    return vocabulary, counted.get("tokenizer")


def _described(vectors: WordVectors, command: str, options: ModelOptions, tokenizer: Settings) -> Vectors:
    """Add how the vectors were made to their metadata. What the trainer put there stays."""
    meta = {"trainer": command, "options": options.recorded(), **vectors.meta}
    return Vectors.of(vectors.described(meta if tokenizer is None else meta | {"tokenizer": dict(tokenizer)}))
