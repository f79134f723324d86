"""Runs a comparison: reads the eras, chooses the words, trains, tests, and builds the table."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack

import numpy as np
from threadpoolctl import threadpool_limits

from wordvec_cli.compare.changes import measure_changes, measure_frequencies, train_jointly
from wordvec_cli.compare.comparison import Comparison, Space, Trace
from wordvec_cli.compare.corpora import JointCorpus, join_eras
from wordvec_cli.compare.eras import EraReader
from wordvec_cli.compare.permutation import SIGNIFICANT, chance_of_same_split, false_discovery_rates
from wordvec_cli.compare.quotes import SavedText, Targets, typical_quotes
from wordvec_cli.compare.rows import Row, table_row
from wordvec_cli.compare.selection import Selection
from wordvec_cli.compare.uses import common_words, nearest, use_rows, whitened
from wordvec_cli.core.options.compare import CompareOptions
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.core.report import log
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.streams import Scratch
from wordvec_cli.text.query_words import word_index
from wordvec_cli.text.sources import Sources

_ENOUGH_SPLITS = 10_000


def compare(
    corpora: Mapping[str, Sources],
    selection: Selection,
    options: CompareOptions,
    text: TextOptions,
    run: RunOptions,
) -> Comparison:
    """Compare the named `corpora`, or the eras of the only one if `options.by` is set."""
    with ExitStack() as files:

        def new_store() -> Scratch:
            return files.enter_context(Scratch(run.temp_dir, in_memory=1 << 20))

        saved = SavedText(new_store()) if options.quotes else None
        names, joint = _read(corpora, EraReader(text, run, new_store, saved), options, new_store())
        words = joint.vocabulary.words
        tested = selection.tested(joint, options, word_index(words, text.settings()))
        _describe_shuffles(joint, options.unit)
        # How BLAS splits a sum among threads would show in the last digits.
        with threadpool_limits(1), ThreadTeam(thread_count(run.threads)) as team:
            white = whitened(train_jointly(joint, options.seed, team), joint.vocabulary.counts)
            contexts = use_rows(white, joint.vocabulary.counts)
            change, p, directions, courses = measure_changes(joint, contexts, tested, options.seed, team)
            if options.frequency:
                change, p = measure_frequencies(joint, tested, options.seed, team)
            common = [common_words(counts, options.min_count) for counts in joint.counts]
            neighbors = [
                nearest(white, ids, tested, own, options.count, team.size)
                for ids, own in zip(common, directions, strict=True)
            ]
            targets = Targets(names, words, contexts.around, tested, directions)
            quotes = typical_quotes(saved, targets, options.quotes, text, team.size) if saved else None

    rows, traces, q = [], {}, false_discovery_rates(p)
    for at, word in enumerate(tested.tolist()):
        figures = words[word], float(change[at]), float(p[at]), float(q[at])
        near = [[words[other] for other in era[at]] for era in neighbors]
        trace = Trace(directions[:, at], joint.counts[:, word], courses[at])
        rates = trace.rates(joint.eras) if options.frequency else None
        rows.append(table_row(figures, names, trace.counts.tolist(), near, courses[at].when, rates))
        traces[word] = trace
    rows.sort(key=lambda row: (-row.change, row.p, row.word))
    _summarize(rows)
    space = Space(words, white, common, traces, text.settings())
    return Comparison(rows, joint.eras, names, joint.copies, joint.runs, joint.doubts, space, quotes)


def _read(
    corpora: Mapping[str, Sources], reader: EraReader, options: CompareOptions, stream: Scratch
) -> tuple[list[str], JointCorpus]:
    if options.by is None:
        texts = [reader.corpus(sources, name) for name, sources in corpora.items()]
    else:
        texts = reader.table(next(iter(corpora.values())), options)
    joint = join_eras(texts, reader.counter.table, options, stream)
    for text in texts:
        text.store.close()
    return [text.name for text in texts], joint


def _describe_shuffles(joint: JointCorpus, asked: str | None) -> None:
    """Say what is shuffled, and give the warnings about it."""
    eras, unit = joint.eras, joint.eras[0].unit
    counts = joint.runs or [era.units for era in eras]
    kinds = [f"runs of {era.unit}s" if joint.runs else f"{era.unit}s" for era in eras]
    parts = map("the {:,} {} of {.name}".format, counts, kinds, eras)
    what = " with ".join(parts) if len(eras) == 2 else f"{sum(counts):,} {kinds[0]} among {len(eras)} eras"
    remedy = "" if asked else ", so give the corpora as folders of documents or as tables"
    caveat = f"; if lines come from longer documents, the p-values are too small{remedy}"
    log.info(f"shuffling {what}{caveat if unit == 'line' and not joint.runs else ''}")
    least_p = chance_of_same_split(joint.group_eras, np.arange(len(joint.group_eras)))
    if least_p * _ENOUGH_SPLITS > 1:
        remedy = "put a paragraph on each line" if unit == "line" else "divide them, or pass --unit line"
        few = " and ".join(map(str, counts))
        joint.doubts.append(f"with only {few} {kinds[0]}, p cannot fall below {least_p:.2g}; {remedy}")
    for doubt in joint.doubts:
        log.warning(doubt)


def _summarize(rows: Sequence[Row]) -> None:
    changes = [row.change for row in rows if row.q < SIGNIFICANT]
    log.info(f"{len(changes):,} of {len(rows):,} words differ at a false discovery rate of {SIGNIFICANT:.0%}")
    if slight := changes.count(0):
        log.info(f"{slight:,} of those have a change of 0: they differ, but by too little to say how much")
