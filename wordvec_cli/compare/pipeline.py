"""Runs a comparison: reads the corpora, chooses the words, trains, tests, and builds the table."""

import math
from collections.abc import Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from wordvec_cli.compare.changes import measure_changes, train_jointly
from wordvec_cli.compare.comparison import Comparison, Space, WordChange
from wordvec_cli.compare.corpora import JointCorpus, Side, read_joint
from wordvec_cli.compare.permutation import false_discovery_rates
from wordvec_cli.compare.uses import common_words, nearest, whitened
from wordvec_cli.core.arrays import Int64s
from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.options.compare import CompareOptions
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.core.quoting import quoted, quoted_list
from wordvec_cli.core.report import log
from wordvec_cli.formats.lists import ListSource, source_name
from wordvec_cli.formats.word_lists import read_words
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.text.query_words import query_tokens
from wordvec_cli.text.sources import Sources

_SIGNIFICANT = 0.05
_ENOUGH_SPLITS = 10_000


def compare(
    corpora: Sequence[Sources],
    words: ListSource | None,
    plot_word: str | None,
    options: CompareOptions,
    text: TextOptions,
    run: RunOptions,
) -> tuple[Comparison, str | None]:
    """Return the comparison, and `plot_word` as its table spells it."""
    listed = None if words is None else read_words(words)
    with read_joint(corpora, options, text, run) as joint:
        tested = _tested_words(joint, listed, source_name(words, "words"), options.min_count, text)
        if plot_word is not None:
            (plot_word,) = _spelled([plot_word], joint, text)
            if plot_word not in (joint.vocabulary.words[word] for word in tested):
                raise WordvecError(
                    f"--plot-word {quoted(plot_word)} is not tested; choose a word that occurs "
                    f"{options.min_count:,} times in each corpus" + (" and is in --words" if listed else "")
                )
        _describe_units(*joint.sides, asked=options.unit)
        comparison = _compare(joint, tested, options, thread_count(run.threads))
    changed = sum(row.q < _SIGNIFICANT for row in comparison)
    log.info(
        f"{changed:,} of {len(comparison):,} words differ at a false discovery rate of {_SIGNIFICANT:.0%}"
    )
    return comparison, plot_word


def _compare(joint: JointCorpus, tested: Int64s, options: CompareOptions, threads: int) -> Comparison:
    # How BLAS splits a sum among threads would show in the last digits.
    with threadpool_limits(1), ThreadTeam(threads) as team:
        white = whitened(train_jointly(joint, options.seed, team), joint.vocabulary.counts)
        change, p, directions = measure_changes(joint, white, tested, options.seed, team)
        common = [common_words(counts, options.min_count) for counts in joint.counts]
        neighbors = [
            nearest(white, ids, tested, own, options.count, threads)
            for ids, own in zip(common, directions, strict=True)
        ]
    words = np.array(joint.vocabulary.words, object)
    columns = words[tested], change, p, false_discovery_rates(p), *joint.counts[:, tested]
    near = ([words[ids].tolist() for ids in side] for side in neighbors)
    rows = [WordChange(*cells) for cells in zip(*(column.tolist() for column in columns), *near, strict=True)]
    located = {row.word: (int(tested[at]), directions[:, at]) for at, row in enumerate(rows)}
    rows.sort(key=lambda row: (-row.change, row.p, row.word))
    return Comparison(rows, *joint.sides, Space(joint.vocabulary.words, white, common, located))


def _spelled(listed: Sequence[str], joint: JointCorpus, text: TextOptions) -> list[str]:
    """Return each word as it is if the corpora have it, or else as their tokeniser would spell it."""
    known, settings = set(joint.vocabulary.words), text.settings()
    return [word if word in known else "_".join(query_tokens(word, settings)) or word for word in listed]


def _tested_words(
    joint: JointCorpus, listed: list[str] | None, listed_in: str, min_count: int, text: TextOptions
) -> Int64s:
    ids = np.flatnonzero(joint.counts.min(axis=0) >= min_count)
    if listed is None:
        return ids
    often = {joint.vocabulary.words[word]: word for word in ids.tolist()}
    wanted = dict.fromkeys(_spelled(listed, joint, text))
    missing = [word for word in wanted if word not in often]
    fault = f"{listed_in}: not {min_count:,} times in each corpus: {quoted_list(missing)}"
    if len(missing) == len(wanted):
        raise WordvecError(f"{fault}; list other words, or lower --min-count")
    if missing:
        log.warning(f"{fault}; left out")
    return np.array(sorted(often[word] for word in wanted if word in often))


def _describe_units(a: Side, b: Side, asked: str | None) -> None:
    shuffled = f"shuffling the {a.units:,} {a.unit}s of {a.name} with the {b.units:,} {b.unit}s of {b.name}"
    if a.unit != "line":
        log.info(f"{shuffled}, as whole documents")
    else:
        remedy = "" if asked else ", so give both corpora as folders of documents or as tables"
        log.info(f"{shuffled}; if lines come from longer documents, the p-values are too small{remedy}")
    splits = math.comb(min(a.units + b.units, _ENOUGH_SPLITS), min(a.units, b.units, 10))  # exact if few
    if splits < _ENOUGH_SPLITS:
        remedy = "put a paragraph on each line" if a.unit == "line" else "divide them, or pass --unit line"
        log.warning(
            f"with only {a.units:,} and {b.units:,} {a.unit}s, p cannot fall below {1 / splits:.2g}; "
            + remedy
        )
