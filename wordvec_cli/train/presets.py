"""Chooses the options of a preset that depend on the corpus. `SgnsOptions` has those that do not."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from wordvec_cli.core.arrays import Int32s
from wordvec_cli.core.messages import log
from wordvec_cli.core.options.base import as_flags
from wordvec_cli.core.options.training import PRESETS, SgnsOptions
from wordvec_cli.kernels.text.interning import LINE_END
from wordvec_cli.streams import Scratch
from wordvec_cli.text.token_ids import TokenIds, id_pieces
from wordvec_cli.train.protocol import seeded

# For --preset best: an option's value at a million tokens, the power of the size, and the two bounds.
_BEST = {
    "dim": (150, 0.25, 50, 300),
    "window": (14, -0.12, 8, 15),
    "negative": (6, 0.2, 5, 10),
    "sample": (1.7e-4, -0.2, 1e-5, 1e-3),
    "epochs": (18, -0.28, 3, 50),
    "buckets": (120_000, 0.5, 10_000, 2_000_000),
}
# Where words average fewer characters than this, as in Japanese, one character already carries a meaning.
_SHORT_WORDS = 4


def settled(options: SgnsOptions, corpus: TokenIds) -> SgnsOptions:
    """Complete the options by their preset, and say what it chose. What the user gave stays."""
    if options.preset is None:
        return options
    if options.preset == "best":
        chosen = best_options(corpus.tokens)
        if np.mean([*map(len, corpus.vocabulary.words)]) < _SHORT_WORDS:
            chosen["subwords"] = "1-3"
    else:  # Short lines have few different samples, and are soon memorised, so they get fewer epochs.
        items_per_line = corpus.tokens / (corpus.length - corpus.tokens)
        chosen = {"epochs": min(max(round(4 * items_per_line**0.5), 8), 20)}
    result = options.with_defaults(**chosen)
    names = {*chosen, *PRESETS[options.preset]} - {*options.explicit, *result.without_effect()}
    values = {name: value for name, value in vars(result).items() if name in names and value is not None}
    log.info(f"the preset chose {as_flags(values) or 'nothing more'}")
    return result


def best_options(tokens: int) -> dict[str, Any]:
    """Return the options of `--preset best`: each a power law of `tokens`, rounded to two digits."""
    chosen = {}
    for name, (value, power, least, most) in _BEST.items():
        rounded = float(f"{min(max(value * (tokens / 1e6) ** power, least), most):.2g}")
        chosen[name] = round(rounded) if isinstance(value, int) else rounded
    return chosen


@contextmanager
def as_preset_reads(corpus: TokenIds, options: SgnsOptions, temp_dir: str | None) -> Iterator[TokenIds]:
    """Yield the corpus, for `--preset items` with each line as a set: its distinct ids, shuffled.

    An item that is repeated on a line would predict itself, and take each step once for every repeat.
    """
    if options.preset != "items":
        yield corpus
        return
    words, random = len(corpus.vocabulary), seeded(options.seed, "lines")
    occurrences, pending = np.zeros(words + 1, np.int64), np.empty(0, np.int32)
    with Scratch(temp_dir) as store:
        for piece in id_pieces(corpus.store):
            ids = np.append(pending, piece)
            ids, pending = np.split(ids, [np.flatnonzero(ids < 0).max(initial=-1) + 1])
            ends, pending = ids < 0, np.unique(pending)
            # Line ends take the place after the last word, so that they sort last on their lines.
            keys = (ends.cumsum() - ends) * (words + 1) + np.where(ends, words, ids)
            distinct = (np.unique(keys) % (words + 1)).astype(np.int32)
            np.add.at(occurrences, distinct, 1)
            distinct[distinct == words] = LINE_END
            store.write(shuffled_lines(distinct, random).data)
        sets = TokenIds(corpus.vocabulary, store, occurrences[:-1], corpus.label)
        if sets.tokens < corpus.tokens:
            log.info(f"left out {corpus.tokens - sets.tokens:,} repeats of an item on its line")
        yield sets


def shuffled_lines(ids: Int32s, random: np.random.Generator) -> Int32s:
    """Put each line's ids in a random order, so that a window is a random sample of the whole line."""
    ends = ids < 0
    places = ends.cumsum() + np.where(ends, 0, random.uniform(0.01, 0.99, len(ids)))
    return ids[np.argsort(places, kind="stable")]
