"""The default backend, and the only one with every method."""

from collections.abc import Iterator
from contextlib import contextmanager

from wordvec_cli.core.options.counting import VocabOptions
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.count.cooccurrences import CellCount, CooccurJob, write_cooccurrences
from wordvec_cli.count.vocabulary import WordCount, count_words
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.text.sources import Sources
from wordvec_cli.text.token_ids import read_token_ids
from wordvec_cli.train.protocol import GloveJob, SgnsJob, Trainer
from wordvec_cli.train.word2vec.plan import plan_walk


class ThreadsBackend:
    """Each method's modules load only when it runs."""

    def __init__(self, run: RunOptions) -> None:
        self._run = run

    def count_words(self, sources: Sources, limits: VocabOptions, text: TextOptions) -> WordCount:
        return count_words(sources, limits, text, thread_count(self._run.threads))

    def write_cooccurrences(self, job: CooccurJob) -> CellCount:
        return write_cooccurrences(job, self._run)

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
        from wordvec_cli.train.glove.trainer import GloveTrainer, sorted_cells

        with ThreadTeam(thread_count(self._run.threads)) as team, sorted_cells(job, team, self._run) as cells:
            yield GloveTrainer(job, cells, team)
