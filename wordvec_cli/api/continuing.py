"""What `--init` means for a trainer's options, its checkpoints and its result."""

import dataclasses
import hashlib
from typing import Any, TypeVar

import numpy as np

from wordvec_cli.api.vector_files import as_vectors
from wordvec_cli.api.vectors import Vectors
from wordvec_cli.core.errors import OptionError
from wordvec_cli.core.options.run import TrainRunOptions
from wordvec_cli.core.options.training import GloveOptions, InitOptions, ModelOptions, SgnsOptions
from wordvec_cli.streams import PathLike

Options = TypeVar("Options", SgnsOptions, GloveOptions)


def load_start(
    init: Vectors | PathLike | None, moving: InitOptions, options: Options, run: TrainRunOptions
) -> tuple[Vectors | None, Options]:
    """The vectors to start from, if any, and the options with their dimension."""
    if init is None:
        if moving != InitOptions():
            raise OptionError("--freeze and --drift need --init VECTORS")
        return None, options
    clashes = {
        "--scheduler": run.scheduler is not None,
        "--device cuda": run.device == "cuda",
        "--subwords": getattr(options, "subwords", None) is not None,
        "--loss hierarchical": getattr(options, "loss", None) == "hierarchical",
    }
    for flag in filter(clashes.get, clashes):
        raise OptionError(f"--init cannot be used with {flag}; leave out one or the other")
    old = as_vectors(init, None, threads=run.threads)
    if options.dim not in (ModelOptions.dim, old.dim):
        raise OptionError(f"{old.name}: has {old.dim:,} dimensions, not {options.dim:,}; leave out --dim")
    return old, dataclasses.replace(options, dim=old.dim)


def describe_start(old: Vectors | None, moving: InitOptions) -> dict[str, Any]:
    """What a checkpoint must share with the run that resumes it."""
    if old is None:
        return {"init": None}
    digest = hashlib.sha256("\n".join(old.words).encode(errors="surrogatepass"))
    digest.update(np.ascontiguousarray(old.matrix).data)
    return {"init": digest.hexdigest()[:16], "freeze": moving.freeze}
