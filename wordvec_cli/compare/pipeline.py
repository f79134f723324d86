"""Runs a comparison: reads the eras, chooses the words, trains, tests, and builds the table."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from wordvec_cli.compare import changes
from wordvec_cli.compare.comparison import Comparison, Row, Space, Trace, table_row
from wordvec_cli.compare.corpora import JointCorpus
from wordvec_cli.compare.eras import EraReader
from wordvec_cli.compare.permutation import SIGNIFICANT, chance_of_same_split, false_discovery_rates
from wordvec_cli.compare.quotes import SavedText, Targets, typical_quotes
from wordvec_cli.core.arrays import Int64s
from wordvec_cli.core.messages import OptionError, WordvecError, log, quoted, quoted_list
from wordvec_cli.core.options.compare import PARTS_OF_SPEECH, WORD_CLASSES, CompareOptions
from wordvec_cli.core.options.corpus import TextOptions
from wordvec_cli.core.spelling import WordIndex
from wordvec_cli.formats.lists import ListSource, source_name
from wordvec_cli.formats.word_lists import read_words
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.streams import STANDARD, Scratch, is_path
from wordvec_cli.text.query_words import word_index
from wordvec_cli.text.segmenters import part_of_speech
from wordvec_cli.text.sources import Sources

_ENOUGH_SPLITS = 10_000

_NUMBER = re.compile(r"[\W_]*\d")  # also $5, 30th and 1990s
_MANY = "outside its commonest era and twice that in all"


def skip_values(skip: Any) -> list[Any]:
    """Return `skip` as a list of classes, files and lists of words. A list that names neither is of words."""
    if is_path(skip) or hasattr(skip, "read") or not isinstance(skip, Iterable):
        return [] if skip is None else [skip]
    values = list(skip)
    is_word = [isinstance(one, str) and one not in WORD_CLASSES and not os.path.isfile(one) for one in values]
    return [values] if values and all(is_word) else values


class Selection:
    """The user's choice of words. Its lists are read at once, so that a bad one costs no time."""

    def __init__(self, words: ListSource | None, skip: list[Any], text: TextOptions) -> None:
        self._listed = None if words is None else read_words(words)
        self._listed_in = source_name(words, "words")
        self._skipped: list[str] = []
        self._tags: set[str] = set()  # UniDic's, and "numbers"
        for value in skip:
            if isinstance(value, str) and value in WORD_CLASSES:
                if value != "numbers" and text.tokenizer != "ja":
                    raise OptionError(f"--skip {value} needs --tokenizer ja; or list the words in a file")
                self._tags.update(PARTS_OF_SPEECH.get(value, [value]))
            elif is_path(value) and os.fspath(value) != STANDARD and not os.path.exists(value):
                raise WordvecError(
                    f"--skip {quoted(os.fspath(value))}: no such file; give a file of words, 'numbers', or "
                    f"with --tokenizer ja one of {', '.join(PARTS_OF_SPEECH)}"
                )
            else:
                self._skipped += read_words(value)

    def tested(self, joint: JointCorpus, options: CompareOptions, index: WordIndex) -> Int64s:
        """Return the ids of the words to test."""
        words, least, total = joint.vocabulary.words, options.min_count, joint.vocabulary.counts
        # With many eras, a word must have enough uses for two sides, and enough outside its commonest era.
        support = total if options.frequency else np.minimum(total - joint.counts.max(axis=0), total // 2)
        where = "in all" if options.frequency else "in each corpus" if len(joint.eras) == 2 else _MANY
        names = " and ".join(era.name for era in joint.eras) if len(joint.eras) == 2 else "the eras"
        if not support.any():
            raise WordvecError(f"{names} share no word; check their language, --tokenizer and --lowercase")
        if support.max() < least:
            raise WordvecError(
                f"{names}: too little text: no word occurs {least:,} times {where}, and the nearest is "
                f"{quoted(words[support.argmax()])} with {support.max():,}; give more text, "
                "or lower --min-count"
            )
        if self._listed is None:
            ids = np.flatnonzero(np.maximum(support, joint.counts.max(axis=0)) >= least).tolist()
        else:
            known, missing = index.rows(self._listed)
            ids = sorted(at for at in known if support[at] >= least)
            missing += [words[at] for at in known if support[at] < least]
            fault = f"{self._listed_in}: not {least:,} times {where}: {quoted_list(missing)}"
            if not ids:
                raise WordvecError(f"{fault}; list other words, or lower --min-count")
            if missing:
                log.warning(f"{fault}; left out")
        skipped = set(index.rows(self._skipped)[0])
        kept = [at for at in ids if at not in skipped and not self._is_in_skipped_class(words[at])]
        tested = np.array([at for at in kept if support[at] >= least], np.int64)
        if not len(tested):
            raise WordvecError("--skip leaves no word to test; skip fewer, or lower --min-count")
        if self._skipped or self._tags:
            log.info(f"--skip left out {len(ids) - len(kept):,} words")
        if rare := [words[at] for at in kept if support[at] < least]:
            log.info(
                f"{len(rare):,} words are common on one side but too rare on the other to compare: "
                f"{quoted_list(rare, 3)}; --frequency tests them"
            )
        return tested

    def _is_in_skipped_class(self, word: str) -> bool:
        if "numbers" in self._tags and (word.isnumeric() or _NUMBER.match(word)):
            return True
        return bool(self._tags - {"numbers"}) and not self._tags.isdisjoint(part_of_speech(word))


def compare(corpora: Mapping[str, Sources], selection: Selection, options: CompareOptions) -> Comparison:
    """Compare the named `corpora`, or the eras of the only one if `options.by` is set."""
    first = next(iter(corpora.values()))
    text, temp_dir, seed = first.text, first.run.temp_dir, options.seed
    with ExitStack() as files:

        def new_store() -> Scratch:
            return files.enter_context(Scratch(temp_dir, in_memory=1 << 20))

        saved = SavedText(new_store()) if options.quotes else None
        reader = EraReader(new_store, saved)
        if options.by is None:
            eras = [reader.corpus(sources, name) for name, sources in corpora.items()]
        else:
            eras = reader.table(first, options)
        joint = JointCorpus(eras, reader.counter.table, options, new_store())
        for era in eras:
            era.store.close()
        names, words = [era.name for era in eras], joint.vocabulary.words
        del eras, reader  # their rare words would stay in memory for the whole run
        tested = selection.tested(joint, options, word_index(words, text.settings()))
        _describe_shuffles(joint, options.unit)
        # How BLAS splits a sum among threads would show in the last digits.
        with threadpool_limits(1), ThreadTeam(first.threads) as team:
            white = changes.whitened(changes.train_jointly(joint, seed, team), joint.vocabulary.counts)
            contexts = changes.use_rows(white, joint.vocabulary.counts)
            change, p, directions, courses = changes.measure_changes(joint, contexts, tested, seed, team)
            if options.frequency:
                change, p = changes.measure_frequencies(joint, tested, seed, team)
            common = [changes.common_words(counts, options.min_count) for counts in joint.counts]
            neighbors = [
                changes.nearest(white, ids, tested, own, options.count, team.size)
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
        rows.append(table_row(figures, trace, names, near, rates))
        traces[word] = trace
    rows.sort(key=lambda row: (-row.change, row.p, row.word))
    _summarize(rows)
    space = Space(words, white, common, traces, text.settings())
    return Comparison(rows, joint.eras, names, joint.copies, joint.runs, joint.doubts, space, quotes)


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
    sizes = [row.change for row in rows if row.q < SIGNIFICANT]
    log.info(f"{len(sizes):,} of {len(rows):,} words differ at a false discovery rate of {SIGNIFICANT:.0%}")
    if slight := sizes.count(0):
        log.info(f"{slight:,} of those have a change of 0: they differ, but by too little to say how much")
