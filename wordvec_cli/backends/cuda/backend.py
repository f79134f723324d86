"""The GPU backend. It checks the options before it looks for a card, and never falls back to the CPU."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from wordvec_cli.backends.local import LocalBackend
from wordvec_cli.core.messages import OptionError, import_extra, log
from wordvec_cli.core.options.training import ModelOptions
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.train.glove.trainer import sorted_cells
from wordvec_cli.train.protocol import GloveJob, SgnsJob, Trainer
from wordvec_cli.train.word2vec.plan import plan_walk

if TYPE_CHECKING:
    from wordvec_cli.kernels.cuda.runtime import Gpu

# A row must fit a warp's registers, and one centre's window must train in a fraction of a second.
LIMITS = {"dim": 1_024, "window": 100}
_ONLY_CHOICES = {"model": "skipgram", "loss": "negative", "subwords": None}


def _refuse_missing_features(options: ModelOptions) -> None:
    for name, value in vars(options).items():
        if value != _ONLY_CHOICES.get(name, value) or (name, value) == ("preset", "items"):
            raise OptionError(
                f"--device cuda trains only skip-gram with negatives, not --{name} {value}; "
                "leave out one or the other"
            )
        if name in LIMITS and value > LIMITS[name]:
            raise OptionError(
                f"--device cuda takes --{name} up to {LIMITS[name]:,}, not {value:,}; "
                "lower it, or use the CPU"
            )


@contextmanager
def _card_for(options: ModelOptions) -> Iterator["Gpu"]:
    _refuse_missing_features(options)
    # In this order: without the extra, Numba would offer its own, deprecated, `numba.cuda`.
    for module in "numba_cuda", "numba.cuda":
        import_extra(module, "cuda", "--device cuda")
    from wordvec_cli.kernels.cuda.runtime import open_card

    with open_card() as gpu:
        log.info(f"device: {gpu.name}")
        yield gpu


class CudaBackend(LocalBackend):
    @contextmanager
    def sgns(self, job: SgnsJob) -> Iterator[Trainer]:
        with _card_for(job.options) as gpu:
            from wordvec_cli.backends.cuda.skipgram import GpuSkipGramTrainer, check_room

            if job.vocabulary is not None:
                check_room(gpu, len(job.vocabulary), job.options)
            with self._corpus(job) as (corpus, team):
                yield GpuSkipGramTrainer(corpus, plan_walk(job.options, corpus), team, gpu)

    @contextmanager
    def glove(self, job: GloveJob) -> Iterator[Trainer]:
        with _card_for(job.options) as gpu, ThreadTeam(self._threads) as team:
            from wordvec_cli.backends.cuda.glove import GpuGloveTrainer, check_room

            check_room(gpu, len(job.vocabulary), job.options)
            with sorted_cells(job, team, self._run.temp_dir) as cells:
                yield GpuGloveTrainer(job, cells, team, gpu)
