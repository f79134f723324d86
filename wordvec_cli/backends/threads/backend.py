"""The default backend, and the only one with every method."""

from collections.abc import Iterator
from contextlib import contextmanager

from wordvec_cli.backends.base import CellCount, CooccurJob, GloveJob, SgnsJob, Trainer, WordCount
from wordvec_cli.backends.plans.corpus import plan_walk
from wordvec_cli.backends.threads.crew import Crew
from wordvec_cli.core.options.counting import VocabOptions
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.streams import Scratch
from wordvec_cli.text.scanning import Tally, scan
from wordvec_cli.text.sources import Sources
from wordvec_cli.text.token_ids import read_token_ids


class ThreadsBackend:
    """Each method's modules load only when it runs."""

    def __init__(self, run: RunOptions) -> None:
        self._run = run

    def count_words(self, sources: Sources, limits: VocabOptions, text: TextOptions) -> WordCount:
        tally = Tally()
        for _ in scan(sources, text, thread_count(self._run.threads), tally.count):
            pass
        return WordCount(tally.table.most_frequent(limits, sources.label)[0], tally.tokens, len(tally.table))

    def write_cooccurrences(self, job: CooccurJob) -> CellCount:
        from wordvec_cli.backends.threads.cooccur import count_cooccurrences
        from wordvec_cli.formats.cooccurrences import create_cooccurrences

        with read_token_ids(job.corpus, job.vocabulary, job.text, VocabOptions(), self._run) as ids:
            ids.require_pairs()
            with create_cooccurrences(job.output, job.vocabulary, job.options, job.text.settings()) as writer:
                for band in count_cooccurrences(
                    ids.store, ids.occurrences, job.options, self._run, writer.encode
                ):
                    writer.write(band)
        return CellCount(ids.tokens, writer.records)

    @contextmanager
    def sgns(self, job: SgnsJob) -> Iterator[Trainer]:
        with (
            read_token_ids(job.corpus, job.vocabulary, job.text, job.limits, self._run) as corpus,
            Crew(thread_count(self._run.threads)) as crew,
        ):
            plan = plan_walk(job.options, corpus)
            if job.options.is_plain_skipgram:
                from wordvec_cli.backends.threads.skipgram import SkipGramTrainer

                yield SkipGramTrainer(corpus, plan, crew)
            elif job.options.loss == "softmax":
                from wordvec_cli.backends.threads.softmax import SoftmaxTrainer

                yield SoftmaxTrainer(corpus, plan, crew)
            else:
                from wordvec_cli.backends.threads.lock_free import SampledLossTrainer

                yield SampledLossTrainer(corpus, plan, crew)

    @contextmanager
    def glove(self, job: GloveJob) -> Iterator[Trainer]:
        from wordvec_cli.backends.threads.glove import GloveTrainer
        from wordvec_cli.backends.threads.records import open_records

        with Scratch(self._run.temp_dir) as spill, Crew(thread_count(self._run.threads)) as crew:
            with open_records(job, crew, self._run.temp_dir) as records:
                try:
                    trainer = GloveTrainer(job, records, crew, spill)
                except BaseException:
                    crew.stop()  # before the file closes under its readers
                    raise
            yield trainer
