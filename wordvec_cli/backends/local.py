"""Counting and training on this machine: the default backend, and the only one with every method."""

from collections.abc import Iterator
from contextlib import contextmanager

from wordvec_cli.core.options.corpus import RunOptions, TextOptions, VocabOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.count.cooccurrences import CellCount, CooccurJob, write_cooccurrences
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.text.scanning import WordCount, count_words
from wordvec_cli.text.sources import Sources
from wordvec_cli.text.token_ids import read_token_ids
from wordvec_cli.train.presets import as_preset_reads
from wordvec_cli.train.protocol import GloveJob, SgnsJob, Trainer


class LocalBackend:
    def __init__(self, run: RunOptions) -> None:
        self._run, self._threads = run, thread_count(run.threads)

    def count_words(self, sources: Sources, limits: VocabOptions, text: TextOptions) -> WordCount:
        return count_words(sources, limits, text, self._run)

    def write_cooccurrences(self, job: CooccurJob) -> CellCount:
        return write_cooccurrences(job, self._run)

    @contextmanager
    def sgns(self, job: SgnsJob) -> Iterator[Trainer]:
        from wordvec_cli.train.word2vec.training import corpus_trainer  # here, so that counting starts sooner

        with (
            read_token_ids(job.corpus, job.vocabulary, job.text, job.limits, self._run) as every,
            as_preset_reads(every, job.options, self._run.temp_dir) as corpus,
            ThreadTeam(self._threads) as team,
        ):
            yield corpus_trainer(corpus, job.options, team)

    @contextmanager
    def glove(self, job: GloveJob) -> Iterator[Trainer]:
        from wordvec_cli.train.glove.trainer import GloveTrainer, sorted_cells

        with ThreadTeam(self._threads) as team, sorted_cells(job, team, self._run.temp_dir) as cells:
            yield GloveTrainer(job, cells, team)
