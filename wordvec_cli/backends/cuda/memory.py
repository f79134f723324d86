"""What fits in the card's memory, and the copies of the weights that are kept there."""

from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.report import log
from wordvec_cli.kernels.cuda.jit import DeviceArray
from wordvec_cli.kernels.cuda.runtime import Gpu
from wordvec_cli.train.protocol import Trainer, Weights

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
    """Whether `size` bytes of input fit beside the model, which must be on the card already."""
    fits = size + SPARE_BYTES <= gpu.free_bytes()
    if not fits:
        log.info(f"{_megabytes(size)} of {what} do not fit on the GPU, so they stream to it in every epoch")
    return fits


class GpuTrainer(Trainer):
    """A trainer whose matrices are on the card. The host's copies are updated only when they are read."""

    def _upload_model(self, gpu: Gpu) -> None:
        self._gpu, self._host_is_behind = gpu, False
        self._on_card = [gpu.upload(matrix) for matrix in self.parameters.matrices]

    def _matrices_to_train(self) -> list[DeviceArray]:
        self._host_is_behind = True
        return self._on_card

    def weights(self) -> Weights:
        if self._host_is_behind:
            for array, matrix in zip(self._on_card, self.parameters.matrices, strict=True):
                self._gpu.read(array, matrix)
            self._host_is_behind = False
        return super().weights()

    def restore(self, weights: Weights) -> None:
        super().restore(weights)
        for array, matrix in zip(self._on_card, self.parameters.matrices, strict=True):
            self._gpu.write(array, matrix)
