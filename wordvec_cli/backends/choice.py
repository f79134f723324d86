"""Picks the backend that the options ask for. Each is imported only if it is chosen."""

from typing import TYPE_CHECKING

from wordvec_cli.core.options.run import ClusterOptions, TrainRunOptions
from wordvec_cli.train.protocol import Backend

if TYPE_CHECKING:
    from wordvec_cli.backends.dask.backend import DaskBackend
    from wordvec_cli.backends.local import ThreadsBackend


def cpu_backend(run: ClusterOptions) -> "DaskBackend | ThreadsBackend":
    """These two can count as well as train."""
    if run.scheduler is not None:
        from wordvec_cli.backends.dask.backend import DaskBackend

        return DaskBackend(run)
    from wordvec_cli.backends.local import ThreadsBackend

    return ThreadsBackend(run)


def training_backend(run: TrainRunOptions) -> Backend:
    if run.device == "cuda":
        from wordvec_cli.backends.cuda.backend import CudaBackend

        return CudaBackend(run)
    return cpu_backend(run)
