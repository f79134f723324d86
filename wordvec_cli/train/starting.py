"""Prepares each trainer's input for `--init`, which runs on this machine only."""

import dataclasses
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

import numpy as np

from wordvec_cli.core.options.corpus import RunOptions, VocabOptions
from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.count.contexts import cell_contexts, corpus_contexts
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.streams import Scratch, is_regular_file, open_input
from wordvec_cli.streams.paths import BUFFER_BYTES
from wordvec_cli.streams.temporary import temporary_copy
from wordvec_cli.text.token_ids import read_token_ids
from wordvec_cli.train.continuing import ContinuingTrainer, Start
from wordvec_cli.train.epochs import Checkpointer
from wordvec_cli.train.glove.trainer import GloveTrainer, sorted_cells
from wordvec_cli.train.presets import as_preset_reads, settled
from wordvec_cli.train.protocol import GloveJob, SgnsJob
from wordvec_cli.train.word2vec.training import corpus_trainer


def continue_sgns(
    job: SgnsJob, start: Start, checkpointer: Callable[[SgnsOptions], Checkpointer], run: RunOptions
) -> WordVectors:
    """Train word2vec on from `start`. `--min-count` spares known words, as new ones learn from them."""
    limits = VocabOptions(min_count=1, max_vocab=job.limits.max_vocab)
    with (
        read_token_ids(job.corpus, job.vocabulary, job.text, limits, run) as every,
        as_preset_reads(every, job.options, run.temp_dir) as corpus,
        Scratch(run.temp_dir) as store,
        ThreadTeam(thread_count(run.threads)) as team,
    ):
        if job.vocabulary is None:
            start = start._replace(min_count=job.limits.min_count)
            words, counts = corpus.vocabulary.words, corpus.vocabulary.counts
            kept = np.flatnonzero((counts >= start.min_count) | [word in start.old.index for word in words])
            corpus = corpus.keeping(kept, store, team.size)
        corpus.require_pairs()
        options = settled(job.options, corpus)
        model = dataclasses.replace(options, dim=options.dim + 1, subwords=None, preset=None)  # with a bias
        trainer = ContinuingTrainer(corpus_trainer(corpus, model, team), start, options)
        return trainer.run(partial(corpus_contexts, corpus, team), checkpointer(options))


def continue_glove(job: GloveJob, start: Start, checkpoints: Checkpointer, run: RunOptions) -> WordVectors:
    with ExitStack() as stack, ThreadTeam(thread_count(run.threads)) as team:
        if not is_regular_file(job.cooccurrences):  # they are read twice
            chunks = stack.enter_context(open_input(job.cooccurrences)).chunks(BUFFER_BYTES)
            copy = stack.enter_context(temporary_copy(chunks, "piped co-occurrences", run.temp_dir))
            job = dataclasses.replace(job, cooccurrences=copy)
        cells = stack.enter_context(sorted_cells(job, team, run.temp_dir))
        trainer = ContinuingTrainer(GloveTrainer(job, cells, team), start, job.options)
        return trainer.run(partial(cell_contexts, job.cooccurrences, job.vocabulary), checkpoints)
