"""What fits on the card, and the host's copy of the weights."""

from wordvec_cli.core.arrays import Floats
from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.report import log
from wordvec_cli.kernels.cuda.jit import DeviceArray
from wordvec_cli.kernels.cuda.runtime import Gpu

# Left free for batches (under 400 MB at the largest --window), the kernels' code, and a display.
SPARE_BYTES = 512 << 20


def _megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB"


def require_room(gpu: Gpu, words: int, dim: int, word_bytes: int) -> None:
    free = gpu.free_bytes()
    if words * word_bytes + SPARE_BYTES > free:
        raise WordvecError(
            f"{words:,} words at --dim {dim} need {_megabytes(words * word_bytes)} on the GPU, and "
            f"{_megabytes(SPARE_BYTES)} more to work in, but {gpu.name} has {_megabytes(free)} free; "
            "lower --dim, use fewer words, or leave out --device cuda"
        )


def input_fits(gpu: Gpu, size: int, what: str) -> bool:
    """Ask once the model is on the card."""
    fits = size + SPARE_BYTES <= gpu.free_bytes()
    if not fits:
        log.info(f"{_megabytes(size)} of {what} do not fit on the GPU, so they stream to it in every epoch")
    return fits


class DeviceWeights:
    """Matrices on the card, whose host copies catch up only when someone looks."""

    def __init__(self, gpu: Gpu, *matrices: Floats) -> None:
        self._gpu, self._host = gpu, matrices
        self._device = [gpu.upload(matrix) for matrix in matrices]
        self._host_is_behind = False

    def for_training(self) -> list[DeviceArray]:
        self._host_is_behind = True
        return self._device

    def pull(self) -> None:
        if self._host_is_behind:
            for array, matrix in zip(self._device, self._host, strict=True):
                self._gpu.read(array, matrix)
            self._host_is_behind = False

    def push(self) -> None:
        for array, matrix in zip(self._device, self._host, strict=True):
            self._gpu.write(array, matrix)
