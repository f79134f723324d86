"""Counting and training on this machine: the default backend, and the only one with every method."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from wordvec_cli.core.options.corpus import RunOptions, TextOptions, VocabOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.count.cooccurrences import count_cooccurrences
from wordvec_cli.formats.cooccurrences import CooccurJob, save_cooccurrences
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.streams import PathLike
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

    def write_cooccurrences(self, sources: Sources, job: CooccurJob, output: PathLike) -> tuple[int, int]:
        """Return the numbers of tokens and of cells."""
        with read_token_ids(sources, job.vocabulary, job.text, VocabOptions(), self._run) as ids:
            ids.require_pairs()
            bands = partial(count_cooccurrences, ids.store, ids.occurrences, job.options, self._run)
            return ids.tokens, save_cooccurrences(output, job, bands)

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
