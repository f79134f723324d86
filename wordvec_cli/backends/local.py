"""The default backend, and the only one with every method."""

from collections.abc import Iterator
from contextlib import contextmanager

from wordvec_cli.core.options.counting import VocabOptions
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.streams import Scratch
from wordvec_cli.text.scanning import WordCounter, scan
from wordvec_cli.text.sources import Sources
from wordvec_cli.text.token_ids import read_token_ids
from wordvec_cli.train.protocol import CellCount, CooccurJob, GloveJob, SgnsJob, Trainer, WordCount
from wordvec_cli.train.word2vec.plan import plan_walk


class ThreadsBackend:
    """Each method's modules load only when it runs."""

    def __init__(self, run: RunOptions) -> None:
        self._run = run

    def count_words(self, sources: Sources, limits: VocabOptions, text: TextOptions) -> WordCount:
        counter = WordCounter()
        for _ in scan(sources, text, thread_count(self._run.threads), counter.count):
            pass
        return WordCount(
            counter.table.most_frequent(limits, sources.label)[0], counter.tokens, len(counter.table)
        )

    def write_cooccurrences(self, job: CooccurJob) -> CellCount:
        from wordvec_cli.count.cooccurrences import count_cooccurrences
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
            ThreadTeam(thread_count(self._run.threads)) as team,
        ):
            plan = plan_walk(job.options, corpus)
            if job.options.is_plain_skipgram:
                from wordvec_cli.train.word2vec.skipgram import SkipGramTrainer

                yield SkipGramTrainer(corpus, plan, team)
            elif job.options.loss == "softmax":
                from wordvec_cli.train.word2vec.softmax import SoftmaxTrainer

                yield SoftmaxTrainer(corpus, plan, team)
            else:
                from wordvec_cli.train.word2vec.lock_free import SampledLossTrainer

                yield SampledLossTrainer(corpus, plan, team)

    @contextmanager
    def glove(self, job: GloveJob) -> Iterator[Trainer]:
        from wordvec_cli.train.glove.records import open_records
        from wordvec_cli.train.glove.trainer import GloveTrainer

        with Scratch(self._run.temp_dir) as spill, ThreadTeam(thread_count(self._run.threads)) as team:
            with open_records(job, team, self._run.temp_dir) as records:
                try:
                    trainer = GloveTrainer(job, records, team, spill)
                except BaseException:
                    team.stop()  # before the file closes under its readers
                    raise
            yield trainer
