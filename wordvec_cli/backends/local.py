"""The default backend, and the only one with every method."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from wordvec_cli.core.options.counting import VocabOptions
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.count.cooccurrences import CellCount, CooccurJob, write_cooccurrences
from wordvec_cli.count.vocabulary import WordCount, count_words
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.text.sources import Sources
from wordvec_cli.text.token_ids import TokenIds, read_token_ids
from wordvec_cli.train.protocol import GloveJob, SgnsJob, Trainer
from wordvec_cli.train.word2vec.model import CorpusTrainer
from wordvec_cli.train.word2vec.plan import CorpusPlan, plan_walk
from wordvec_cli.train.word2vec.subwords import with_subwords


class LocalBackend:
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
            yield with_subwords(_word_trainer(job.options)(corpus, plan, team), plan, team)

    @contextmanager
    def glove(self, job: GloveJob) -> Iterator[Trainer]:
        from wordvec_cli.train.glove.trainer import GloveTrainer, sorted_cells

        with ThreadTeam(thread_count(self._run.threads)) as team, sorted_cells(job, team, self._run) as cells:
            yield GloveTrainer(job, cells, team)


def _word_trainer(options: SgnsOptions) -> Callable[[TokenIds, CorpusPlan, ThreadTeam], CorpusTrainer]:
    if options.runs_in_blocks:
        from wordvec_cli.train.word2vec.skipgram import SkipGramTrainer

        return SkipGramTrainer
    if options.loss == "softmax":
        from wordvec_cli.train.word2vec.softmax import SoftmaxTrainer

        return SoftmaxTrainer
    from wordvec_cli.train.word2vec.lock_free import SampledLossTrainer

    return SampledLossTrainer
