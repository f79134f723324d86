"""Picks the backend that the options ask for. Each is imported only if it is chosen."""

from contextlib import AbstractContextManager, nullcontext

from wordvec_cli.backends.base import Backend
from wordvec_cli.core.options.run import ClusterOptions, TrainRunOptions


def open_backend(run: ClusterOptions) -> AbstractContextManager[Backend]:
    if run.scheduler is not None:
        from wordvec_cli.backends.dask.backend import open_cluster

        return open_cluster(run)
    if isinstance(run, TrainRunOptions) and run.device == "cuda":
        from wordvec_cli.backends.cuda.backend import open_gpu

        return open_gpu(run)
    from wordvec_cli.backends.threads.backend import ThreadsBackend

    return nullcontext(ThreadsBackend(run))
