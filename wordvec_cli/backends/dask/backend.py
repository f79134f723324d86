"""Counting and training on a cluster."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from wordvec_cli.backends.dask.cluster import connect
from wordvec_cli.backends.dask.cooccur import count_records, publish
from wordvec_cli.backends.dask.corpus import Reading
from wordvec_cli.backends.dask.glove import sort_records
from wordvec_cli.backends.dask.skipgram import SkipGram, round_advice
from wordvec_cli.backends.dask.trainer import ClusterTrainer
from wordvec_cli.core.arrays import RECORD
from wordvec_cli.core.messages import OptionError, log
from wordvec_cli.core.options.corpus import ClusterOptions, VocabOptions
from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.formats.cooccurrences import CooccurJob
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.streams import PathLike, is_replaceable, output_name
from wordvec_cli.text.scanning import WordCount
from wordvec_cli.text.sources import Sources
from wordvec_cli.text.token_ids import TokenIds
from wordvec_cli.train.glove.plan import GloveModel
from wordvec_cli.train.protocol import GloveJob, SgnsJob, Trainer
from wordvec_cli.train.word2vec.classes import plan_classes
from wordvec_cli.train.word2vec.model import CorpusModel, corpus_data
from wordvec_cli.train.word2vec.plan import plan_walk
from wordvec_cli.train.word2vec.subwords import with_subwords


class DaskBackend:
    def __init__(self, run: ClusterOptions) -> None:
        self._run, self._address = run, run.scheduler or ""

    def count_words(self, sources: Sources, limits: VocabOptions) -> WordCount:
        with connect(self._address) as cluster:
            return Reading(cluster, sources).count_words(limits)

    def write_cooccurrences(self, sources: Sources, job: CooccurJob, output: PathLike) -> tuple[int, int]:
        if not is_replaceable(output):
            raise OptionError(
                f"{output_name(output)}: a cluster's workers write the co-occurrences themselves; "
                "give -o FILE on storage that they all see"
            )
        with connect(self._address) as cluster:
            reading, folder = Reading(cluster, sources), cluster.shared_folder(self._run.temp_dir)
            beside_output = cluster.shared_folder(os.path.dirname(os.path.realpath(output)), "-o")
            ids = reading.token_ids(job.vocabulary, VocabOptions(), folder)
            ids.require_pairs()
            records = count_records(cluster, folder, job.options, ids)
            publish(cluster, beside_output, job, records, output)
        return ids.tokens, records.size // RECORD.itemsize

    @contextmanager
    def sgns(self, job: SgnsJob) -> Iterator[Trainer]:
        _require_skipgram(job.options)
        with connect(self._address) as cluster:
            reading, folder = Reading(cluster, job.sources), cluster.shared_folder(self._run.temp_dir)
            ids = reading.token_ids(job.vocabulary, job.limits, folder)
            plan = plan_walk(job.options, ids)
            classes, threads = plan_classes(plan), thread_count(self._run.threads)
            if advice := round_advice(classes, list(cluster.threads().values())):
                log.info(advice)
            data = corpus_data(ids, plan, classes.copied)
            data = data._replace(digest=lambda: cluster.call(TokenIds.digest, cluster.share(ids)))
            method, start = SkipGram(classes, ids.store), CorpusModel(data, plan.options, threads)
            trainer = ClusterTrainer(cluster, folder, method, start, data)
            with ThreadTeam(threads) as team:
                yield with_subwords(trainer, plan, team)

    @contextmanager
    def glove(self, job: GloveJob) -> Iterator[Trainer]:
        with connect(self._address) as cluster:
            ((path, _),) = cluster.shared_inputs([job.cooccurrences])
            folder = cluster.shared_folder(self._run.temp_dir)
            data, method = sort_records(cluster, folder, job, path)
            start = GloveModel(len(job.vocabulary), job.options, thread_count(self._run.threads))
            yield ClusterTrainer(cluster, folder, method, start, data)


def _require_skipgram(options: SgnsOptions) -> None:
    if options.preset == "items" or not options.runs_in_blocks:
        flag = f"--loss {options.loss}" if options.model == "skipgram" else f"--model {options.model}"
        flag = "--preset items" if options.preset == "items" else flag
        raise OptionError(
            f"{flag} cannot run on a cluster, which trains only skip-gram with negatives, on text; "
            "leave it out, or leave out --scheduler"
        )
