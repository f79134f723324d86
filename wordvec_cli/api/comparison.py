"""Which words two corpora use differently."""

import math
from collections.abc import Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from wordvec_cli.compare.changes import measure_changes, train_jointly
from wordvec_cli.compare.comparison import Comparison, Space, WordChange
from wordvec_cli.compare.corpora import JointCorpus, Side, read_joint
from wordvec_cli.compare.nearest import SideWords
from wordvec_cli.compare.permutation import false_discovery_rates
from wordvec_cli.compare.uses import whitened
from wordvec_cli.core.arrays import Int64s
from wordvec_cli.core.errors import OptionError, WordvecError
from wordvec_cli.core.options.compare import CompareOptions
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.core.quoting import quoted, quoted_list
from wordvec_cli.core.report import log
from wordvec_cli.figures.drawing import check_figure
from wordvec_cli.formats.lists import ListSource, source_name
from wordvec_cli.formats.word_lists import read_words
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.streams import PathLike, check_one_standard_input, check_output
from wordvec_cli.text.query_words import query_tokens
from wordvec_cli.text.sources import Corpus, find_sources

_SIGNIFICANT = 0.05
_ENOUGH_SPLITS = 10_000
_TELLING_UNITS = 200  # beyond this many, there are always enough splits


def compare_corpora(
    corpus_a: Corpus,
    corpus_b: Corpus,
    *,
    words: ListSource | None = None,
    plot: PathLike | None = None,
    plot_word: str | None = None,
    options: CompareOptions | None = None,
    text: TextOptions | None = None,
    run: RunOptions | None = None,
) -> Comparison:
    """Test each word that both corpora have often enough, or only `words`, for a change in its use.

    `plot` names a file for a picture of `plot_word`, by default the most changed.
    """
    options, run = CompareOptions.given(options), RunOptions.given(run)
    text, corpora = TextOptions.given(text).resolved(), [find_sources(corpus_a), find_sources(corpus_b)]
    check_one_standard_input(*corpora[0].files, *corpora[1].files, words, *text.files)
    if plot is not None:
        check_output(plot, inputs=[*corpora[0].given, *corpora[1].given, words, *text.files])
        check_figure(plot)
    elif plot_word is not None:
        raise OptionError("--plot-word needs --plot FILE")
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
    if plot is not None:
        comparison.plot(plot_word, plot)
    return comparison


def _compare(joint: JointCorpus, tested: Int64s, options: CompareOptions, threads: int) -> Comparison:
    # How BLAS splits a sum among threads would show in the last digits.
    with threadpool_limits(1), ThreadTeam(threads) as team:
        white = whitened(train_jointly(joint, options.seed, team), joint.vocabulary.counts)
        change, p, directions = measure_changes(joint, white, tested, options.seed, team)
        sides = [SideWords.chosen(white, counts, options.min_count) for counts in joint.counts]
        nearest = [
            side.nearest(tested, own, options.count, threads)
            for side, own in zip(sides, directions, strict=True)
        ]
    words = np.array(joint.vocabulary.words, object)
    columns = (
        words[tested],
        change,
        p,
        false_discovery_rates(p),
        *joint.counts[:, tested],
        *(words[ids] for ids in nearest),
    )
    rows = [WordChange(*cells) for cells in zip(*(column.tolist() for column in columns), strict=True)]
    located = {row.word: (int(tested[at]), directions[:, at]) for at, row in enumerate(rows)}
    rows.sort(key=lambda row: (-row.change, row.p, row.word))
    return Comparison(rows, *joint.sides, Space(joint.vocabulary.words, sides, located))


def _spelled(listed: Sequence[str], joint: JointCorpus, text: TextOptions) -> list[str]:
    """Each word as it is, or else as the tokeniser has it."""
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
    splits = math.comb(
        min(a.units, _TELLING_UNITS) + min(b.units, _TELLING_UNITS), min(a.units, b.units, _TELLING_UNITS)
    )
    if splits < _ENOUGH_SPLITS:
        remedy = "put a paragraph on each line" if a.unit == "line" else "divide them, or pass --unit line"
        log.warning(
            f"with only {a.units:,} and {b.units:,} {a.unit}s, p cannot fall below {1 / splits:.2g}; "
            + remedy
        )
