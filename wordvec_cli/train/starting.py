"""Prepares each trainer's input for `--init`, which runs on this machine only."""

import dataclasses
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from wordvec_cli.core.options.counting import VocabOptions
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.count.contexts import cell_contexts, corpus_contexts
from wordvec_cli.kernels.text.interning import LINE_END, UNKNOWN
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.streams import Scratch, is_regular_file, open_input
from wordvec_cli.text.token_ids import TokenIds, append_ids, read_token_ids, renumbered
from wordvec_cli.train.checkpoints import Checkpointer
from wordvec_cli.train.continuing import ContinuingTrainer, Start
from wordvec_cli.train.glove.cell_store import sorted_cells
from wordvec_cli.train.glove.trainer import GloveTrainer
from wordvec_cli.train.presets import as_preset_reads, settled
from wordvec_cli.train.protocol import GloveJob, SgnsJob
from wordvec_cli.train.word2vec.training import corpus_trainer


def continue_sgns(
    job: SgnsJob, start: Start, checkpointer: Callable[[SgnsOptions], Checkpointer], run: RunOptions
) -> WordVectors:
    """`--min-count` drops only new words here: rare known ones are what the new ones are learnt from."""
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
            new_ids = np.full(len(words) + 1, UNKNOWN, np.int32)
            new_ids[kept], new_ids[-1] = np.arange(len(kept)), LINE_END
            append_ids(store, renumbered(corpus.store, new_ids, team.size))
            vocabulary = Vocabulary([words[row] for row in kept], counts[kept])
            corpus = TokenIds(vocabulary, store, corpus.occurrences[kept], corpus.label)
        corpus.require_pairs()
        options = settled(job.options, corpus)
        model = dataclasses.replace(options, dim=options.dim + 1, subwords=None, preset=None)  # with a bias
        trainer = ContinuingTrainer(corpus_trainer(corpus, model, team), start, options)
        return trainer.run(partial(corpus_contexts, corpus, team), checkpointer(options))


def continue_glove(job: GloveJob, start: Start, checkpoints: Checkpointer, run: RunOptions) -> WordVectors:
    with (
        _readable_twice(job, run) as job,
        ThreadTeam(thread_count(run.threads)) as team,
        sorted_cells(job, team, run.temp_dir) as cells,
    ):
        trainer = ContinuingTrainer(GloveTrainer(job, cells, team), start, job.options)
        return trainer.run(partial(cell_contexts, job.cooccurrences, job.vocabulary), checkpoints)


@contextmanager
def _readable_twice(job: GloveJob, run: RunOptions) -> Iterator[GloveJob]:
    """Yield the job, with its co-occurrences copied to a temporary file if they come from a pipe."""
    if is_regular_file(job.cooccurrences):
        yield job
        return
    with tempfile.TemporaryDirectory(dir=run.temp_dir) as folder:
        path = os.path.join(folder, "piped co-occurrences")
        with open_input(job.cooccurrences) as pipe, open(path, "wb") as copy:
            shutil.copyfileobj(pipe, copy)
        yield dataclasses.replace(job, cooccurrences=path)
