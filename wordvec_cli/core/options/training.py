"""Options of the trainers."""

import dataclasses
import math
import re
from typing import Any, ClassVar, Literal, Self

from wordvec_cli.core.limits import MAX_DIM, MAX_EPOCHS, MAX_NEGATIVE, MAX_NGRAM, MAX_WINDOW, MAX_WORDS
from wordvec_cli.core.messages import OptionError, quoted
from wordvec_cli.core.options.base import Options, option, parse_size, seed_option, share_option
from wordvec_cli.core.options.corpus import ClusterOptions

Export = Literal["word", "sum"]
_EXPORT_HELP = "Write the word vectors alone, or word plus context vectors."
_FEWEST_TOKENS_FOR_CONTEXTS = 2_000_000
_CONTEXTS_BESIDE_NGRAMS = 0.3
_CENTER_HELP = "Subtract the mean vector from all vectors before writing."

# The values that are the same for any corpus. `train.presets` chooses the others once it is counted.
PRESETS: dict[str, dict[str, Any]] = {
    "best": {"lr": 0.03, "subwords": "3-5", "context_share": 0.5},
    "items": {
        "model": "cbow",
        "window": 30,
        "sample": 0,
        "negative": 30,
        "dim": 256,
        "keep_contexts": True,
    },
}


class ModelOptions(Options):
    # Options that change no weight themselves, which a resumed run may therefore change.
    _FINISHING: ClassVar[tuple[str, ...]] = ("export", "center", "context_share", "keep_contexts", "preset")
    _RECORDED_IF_SET: ClassVar[tuple[str, ...]] = ("context_share", "keep_contexts", "preset", "round_pairs")

    dim: int = option(100, "Dimensions of each vector.", minimum=1, maximum=MAX_DIM)
    seed: int = seed_option()

    def shaping_weights(self) -> dict[str, Any]:
        return {k: v for k, v in dataclasses.asdict(self).items() if k not in self._FINISHING}

    def with_defaults(self, **values: Any) -> Self:
        """Return these options, with `values` in place of those that the user left out."""
        return type(self)(**values | self.explicit)

    def recorded(self) -> dict[str, Any]:
        """Return the options as the metadata file holds them."""
        return {k: v for k, v in vars(self).items() if v is not None or k not in self._RECORDED_IF_SET}


class SgnsOptions(ModelOptions):
    preset: Literal["best", "items"] | None = option(
        None,
        "Choose the options that you leave out: for the best word vectors from this corpus, or for lines "
        "whose order means nothing, such as baskets.",
        shown_default="none",
    )
    window: int = option(5, "Neighbours on each side, at most.", minimum=1, maximum=MAX_WINDOW)
    fixed_window: bool = option(False, "Use the whole window every time, not a random part of it.")
    negative: int = option(5, "Noise words for each pair.", minimum=1, maximum=MAX_NEGATIVE)
    noise_exponent: float = option(0.75, "Draw noise words by count to this power.", minimum=-2, maximum=2)
    sample: float = share_option(1e-3, "Subsample words above this share of the corpus; 0 keeps all.")
    epochs: int = option(5, "Passes over the corpus.", minimum=1, maximum=MAX_EPOCHS)
    lr: float = option(0.05, "Learning rate at the start; it falls to zero.", above=0)
    model: Literal["skipgram", "cbow"] = option(
        "skipgram", "Predict from one word at a time, or from the mean of a window."
    )
    loss: Literal["negative", "hierarchical", "softmax"] = option(
        "negative", "Negative sampling, a Huffman tree, or the exact softmax (small vocabularies)."
    )
    subwords: str | None = option(
        None,
        "Add character n-grams of these lengths, such as 3-6, or none.",
        metavar="MIN-MAX",
        shown_default="none",
    )
    buckets: int = option(2_000_000, "Rows that the n-grams are hashed into.", minimum=1, maximum=MAX_WORDS)
    export: Export | None = option(None, _EXPORT_HELP, shown_default="a mix, by the corpus's size")
    context_share: float | None = share_option(
        None, "Add this share of the context vectors, in place of --export."
    )
    center: bool = option(True, _CENTER_HELP)
    keep_contexts: bool | None = option(
        None, "Store the input and context vectors too, for 'wordvec predict'.", shown_default="off"
    )
    round_pairs: int | None = option(
        None,
        "Pairs to draw and train at a time. Long rounds make a cluster pay; each pair takes 8 bytes.",
        minimum=1,
        shown_default="8M to 64M, by the vocabulary",
    )

    def _check_mix(self) -> None:
        for name, value in PRESETS.get(self.preset or "", {}).items():
            is_overruled = name == "context_share" and (self.export or self.loss == "hierarchical")
            if name not in self.explicit and not is_overruled:
                object.__setattr__(self, name, value)
        if self.subwords == "none":
            object.__setattr__(self, "subwords", None)
        if self.export and self.context_share is not None:
            raise OptionError("--export and --context-share set the same thing; leave out one or the other")
        if self.subwords is not None and not 1 <= self.ngram_lengths[0] <= self.ngram_lengths[1] <= MAX_NGRAM:
            raise OptionError(
                f"--subwords must be MIN-MAX, such as 3-6, from 1 to {MAX_NGRAM}, not {quoted(self.subwords)}"
            )
        uses = {
            "--export sum": self.export == "sum",
            "--context-share": self.context_share,
            "--keep-contexts": self.keep_contexts,
        }
        for flag in filter(uses.get, uses) if self.loss == "hierarchical" else ():
            raise OptionError(f"{flag} needs context vectors, and --loss hierarchical has none")

    def without_effect(self) -> dict[str, str]:
        reasons = {} if self.subwords else {"buckets": "without --subwords"}
        if self.loss != "negative":
            reasons |= dict.fromkeys(("negative", "noise_exponent"), f"with --loss {self.loss}")
        return reasons

    @property
    def ngram_lengths(self) -> tuple[int, int]:
        """The shortest and longest n-gram; zeros without subwords."""
        match = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", self.subwords or "")
        return (int(match[1]), int(match[2] or match[1])) if match else (0, 0)

    @property
    def runs_in_blocks(self) -> bool:
        """Whether this is skip-gram with negative sampling, which runs on the block schedule."""
        return (self.model, self.loss) == ("skipgram", "negative")

    @property
    def is_plain_skipgram(self) -> bool:
        return self.runs_in_blocks and self.subwords is None

    @property
    def adds_contexts(self) -> bool:
        """Whether context vectors are added. By default they are not with n-grams, which they dilute."""
        return self.export == "sum" if self.export else self.subwords is None and self.loss != "hierarchical"

    def context_weight(self, tokens: int) -> float:
        """Return the share of the context vectors to add. On little text they hurt syntactic analogies."""
        if self.context_share is not None:
            return self.context_share
        if self.export is None and self.runs_in_blocks:
            share = min(max(math.log2(tokens / _FEWEST_TOKENS_FOR_CONTEXTS) / 2, 0.0), 1.0)
            return share if self.subwords is None else share * _CONTEXTS_BESIDE_NGRAMS
        return float(self.adds_contexts)


class GloveOptions(ModelOptions):
    epochs: int = option(15, "Passes over the co-occurrences.", minimum=1, maximum=MAX_EPOCHS)
    x_max: float = option(10.0, "Counts from here up get the full weight.", above=0)
    alpha: float = option(0.75, "Exponent of the weight below --x-max.", minimum=0, maximum=10)
    lr: float = option(0.05, "Learning rate of AdaGrad.", above=0)
    export: Export = option("sum", _EXPORT_HELP)
    center: bool = option(False, _CENTER_HELP)

    @property
    def adds_contexts(self) -> bool:
        return self.export == "sum"


class SvdOptions(ModelOptions):
    smoothing: float = option(0.75, "Exponent on the contexts' counts.", above=0, maximum=1)
    shift: float = option(1.0, "Subtract the logarithm of this from each PMI; 1 is no shift.", minimum=1)
    exponent: float = option(
        0.5, "Scale the vectors by the singular values to this power.", minimum=0, maximum=2
    )
    iterations: int = option(4, "Power iterations of the randomised SVD.", minimum=0, maximum=100)


class InitOptions(Options):
    freeze: bool = option(False, "With --init: keep every old vector exactly, and learn only new words.")
    drift: float = share_option(
        0.5, "With --init: how far old words move, from 0 (not at all) to 1 (as the corpus has it)."
    )

    def without_effect(self) -> dict[str, str]:
        return {"drift": "with --freeze"} if self.freeze else {}


class CheckpointOptions(Options):
    checkpoint: str | None = option(
        None, "Save the state of training here after each epoch.", metavar="FILE", shown_default="none"
    )
    checkpoint_every: float = option(
        600, "Within an epoch, save again after this many seconds.", minimum=0, metavar="SECONDS"
    )
    resume: bool = option(False, "Go on from the checkpoint, if there is one yet.")

    def _check_mix(self) -> None:
        if self.resume and self.checkpoint is None:
            raise OptionError("--resume needs --checkpoint FILE")

    def without_effect(self) -> dict[str, str]:
        return {} if self.checkpoint else {"checkpoint_every": "without --checkpoint"}


class TrainRunOptions(ClusterOptions):
    device: Literal["cpu", "cuda"] = option(
        "cpu",
        "Where to train. GPU runs do not repeat to the byte. The cuda path has been compiled and "
        "simulated, but not yet run on hardware.",
    )

    def _check_mix(self) -> None:
        if self.device == "cuda" and self.scheduler is not None:
            raise OptionError("--device cuda cannot run on a cluster; leave out --scheduler or --device")


class GloveRunOptions(TrainRunOptions):
    memory: str = option(
        "2G", "Memory for the cells; any more stay in a temporary file.", metavar="SIZE", check=parse_size
    )
