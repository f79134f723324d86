"""The default backend, and the only one with every method."""

from collections.abc import Iterator
from contextlib import contextmanager

from wordvec_cli.backends.base import GloveJob, SgnsJob, Trainer
from wordvec_cli.backends.plans.corpus import plan_corpus
from wordvec_cli.backends.threads.crew import Crew
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.streams import Scratch
from wordvec_cli.text.token_ids import read_token_ids


class ThreadsBackend:
    """Each method's modules load only when it runs."""

    def __init__(self, run: RunOptions) -> None:
        self._run = run

    @contextmanager
    def sgns(self, job: SgnsJob) -> Iterator[Trainer]:
        with (
            read_token_ids(job.corpus, job.vocabulary, job.text, job.limits, self._run) as corpus,
            Crew(thread_count(self._run.threads)) as crew,
        ):
            plan = plan_corpus(job.options, corpus.vocabulary.counts, corpus.occurrences, corpus.length)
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
