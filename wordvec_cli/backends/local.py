"""Training on this machine: the default backend, and the only one that has every method and `--init`."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial

import numpy as np

from wordvec_cli.core.options.corpus import RunOptions
from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.streams import Scratch, is_regular_file, open_input
from wordvec_cli.streams.paths import BUFFER_BYTES
from wordvec_cli.streams.temporary import temporary_copy
from wordvec_cli.text.token_ids import TokenIds, read_token_ids
from wordvec_cli.train.continuing import ContinuingTrainer, Start, cell_contexts, corpus_contexts
from wordvec_cli.train.epochs import Checkpointer
from wordvec_cli.train.glove.trainer import GloveTrainer, sorted_cells
from wordvec_cli.train.presets import as_preset_reads, settled
from wordvec_cli.train.protocol import GloveJob, SgnsJob, Trainer
from wordvec_cli.train.word2vec.training import corpus_trainer


class LocalBackend:
    def __init__(self, run: RunOptions) -> None:
        self._run, self._threads = run, thread_count(run.threads)

    @contextmanager
    def _corpus(self, job: SgnsJob) -> Iterator[tuple[TokenIds, ThreadTeam]]:
        with (
            read_token_ids(job.sources, job.vocabulary, job.limits) as every,
            as_preset_reads(every, job.options, self._run.temp_dir) as corpus,
            ThreadTeam(self._threads) as team,
        ):
            yield corpus, team

    @contextmanager
    def sgns(self, job: SgnsJob) -> Iterator[Trainer]:
        with self._corpus(job) as (corpus, team):
            yield corpus_trainer(corpus, job.options, team)

    @contextmanager
    def glove(self, job: GloveJob) -> Iterator[Trainer]:
        with ThreadTeam(self._threads) as team, sorted_cells(job, team, self._run.temp_dir) as cells:
            yield GloveTrainer(job, cells, team)

    def continue_sgns(
        self, job: SgnsJob, start: Start, saver: Callable[[SgnsOptions], Checkpointer]
    ) -> WordVectors:
        """Train word2vec on from `start`. `--min-count` spares known words, as new ones learn from them."""
        unlimited = replace(job, limits=replace(job.limits, min_count=1))
        with Scratch(self._run.temp_dir) as store, self._corpus(unlimited) as (corpus, team):
            if job.vocabulary is None:
                start = start._replace(min_count=job.limits.min_count)
                is_known = [word in start.old.index for word in corpus.vocabulary.words]
                kept = np.flatnonzero((corpus.vocabulary.counts >= start.min_count) | is_known)
                corpus = corpus.keeping(kept, store, team.size)
            corpus.require_pairs()
            options = settled(job.options, corpus)
            model = replace(options, dim=options.dim + 1, subwords=None, preset=None)  # with a bias
            trainer = ContinuingTrainer(corpus_trainer(corpus, model, team), start, options)
            return trainer.run(partial(corpus_contexts, corpus, team), saver(options))

    def continue_glove(self, job: GloveJob, start: Start, checkpoints: Checkpointer) -> WordVectors:
        with ExitStack() as stack:
            if not is_regular_file(job.cooccurrences):  # they are read twice
                chunks = stack.enter_context(open_input(job.cooccurrences)).chunks(BUFFER_BYTES)
                copy = stack.enter_context(temporary_copy(chunks, "piped co-occurrences", self._run.temp_dir))
                job = replace(job, cooccurrences=copy)
            trainer = ContinuingTrainer(stack.enter_context(self.glove(job)), start, job.options)
            return trainer.run(partial(cell_contexts, job.cooccurrences, job.vocabulary), checkpoints)
