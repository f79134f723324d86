"""The backend's entry. Each job's modules load only when it runs, and Dask only if it is installed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from wordvec_cli.core.cooccurrences import RECORD
from wordvec_cli.core.errors import OptionError, import_extra
from wordvec_cli.core.options.counting import VocabOptions
from wordvec_cli.core.options.run import ClusterOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.streams import is_replaceable, output_name
from wordvec_cli.text.sources import Sources, find_sources
from wordvec_cli.train.protocol import CellCount, CooccurJob, GloveJob, SgnsJob, Trainer, WordCount

if TYPE_CHECKING:
    from wordvec_cli.backends.dask.cluster import Cluster


class DaskBackend:
    def __init__(self, run: ClusterOptions) -> None:
        import_extra("distributed", "dask", "--scheduler")
        self._run = run

    @contextmanager
    def _connect(self) -> Iterator["Cluster"]:
        from wordvec_cli.backends.dask.cluster import connect

        with connect(self._run.scheduler or "") as cluster:
            yield cluster

    def count_words(self, sources: Sources, limits: VocabOptions, text: TextOptions) -> WordCount:
        with self._connect() as cluster:
            from wordvec_cli.backends.dask.corpus import Reading

            return WordCount(*Reading(cluster, sources, text).count_words(limits))

    def write_cooccurrences(self, job: CooccurJob) -> CellCount:
        if not is_replaceable(job.output):
            raise OptionError(
                f"{output_name(job.output)}: a cluster's workers write the co-occurrences themselves; "
                "give -o FILE on storage that they all see"
            )
        sources = find_sources(job.corpus)
        with self._connect() as cluster:
            from wordvec_cli.backends.dask.cooccur import count_records, publish
            from wordvec_cli.backends.dask.corpus import Reading

            reading, folder = Reading(cluster, sources, job.text), cluster.shared_folder(self._run.temp_dir)
            beside_output = cluster.shared_folder(os.path.dirname(os.path.realpath(job.output)), "-o")
            ids = reading.token_ids(job.vocabulary, VocabOptions(), folder)
            ids.require_pairs()
            records = count_records(cluster, folder, job, ids)
            publish(cluster, beside_output, job, records)
        return CellCount(ids.tokens, records.size // RECORD.itemsize)

    @contextmanager
    def sgns(self, job: SgnsJob) -> Iterator[Trainer]:
        _require_plain_skipgram(job.options)
        sources = find_sources(job.corpus)
        with self._connect() as cluster:
            from wordvec_cli.backends.dask.corpus import Reading, SharedCorpus
            from wordvec_cli.backends.dask.skipgram import SkipGram
            from wordvec_cli.backends.dask.trainer import ClusterTrainer, Model, TrainingLength
            from wordvec_cli.train.word2vec.classes import plan_classes
            from wordvec_cli.train.word2vec.model import CorpusModel
            from wordvec_cli.train.word2vec.plan import plan_walk

            reading, folder = Reading(cluster, sources, job.text), cluster.shared_folder(self._run.temp_dir)
            ids = reading.token_ids(job.vocabulary, job.limits, folder)
            plan = plan_walk(job.options, ids)
            words = len(ids.vocabulary)
            start = CorpusModel(words, words, job.options, thread_count(self._run.threads))
            model = Model([start.inputs, start.outputs], start.weights())
            method, length = (
                SkipGram(plan_classes(plan), ids.store),
                TrainingLength(job.options.epochs, plan.rounds),
            )
            yield ClusterTrainer(cluster, folder, method, model, SharedCorpus(cluster, ids), length)

    @contextmanager
    def glove(self, job: GloveJob) -> Iterator[Trainer]:
        with self._connect() as cluster:
            from wordvec_cli.backends.dask.glove import Glove, sort_records
            from wordvec_cli.backends.dask.trainer import ClusterTrainer, Model, TrainingLength
            from wordvec_cli.train.glove.plan import GloveModel

            ((path, _),) = cluster.shared_inputs([job.cooccurrences])
            folder = cluster.shared_folder(self._run.temp_dir)
            records = sort_records(cluster, folder, job, path)
            start = GloveModel(len(job.vocabulary), job.options, thread_count(self._run.threads))
            model = Model([start.words, start.contexts], start.weights())
            method = Glove(job, records.cells)
            yield ClusterTrainer(
                cluster, folder, method, model, records, TrainingLength(job.options.epochs, 1)
            )


def _require_plain_skipgram(options: SgnsOptions) -> None:
    if not options.is_plain_skipgram:
        flag = "--subwords" if options.subwords else f"--loss {options.loss}"
        flag = flag if options.model == "skipgram" else f"--model {options.model}"
        raise OptionError(
            f"{flag} cannot run on a cluster, which trains only skip-gram with negatives; "
            "leave it out, or leave out --scheduler"
        )
