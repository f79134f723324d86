import heapq
import operator

import numpy as np
import pytest

from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.core.vectors import fnv1a, ngram_buckets
from wordvec_cli.schedule.team import block_order
from wordvec_cli.train.protocol import Totals
from wordvec_cli.train.word2vec.classes import plan_classes, whole_noise_table
from wordvec_cli.train.word2vec.model import huffman_links, path_lengths
from wordvec_cli.train.word2vec.plan import CorpusPlan
from wordvec_cli.train.word2vec.word_rows import WordRows


def zipf_plan(words=5000, **options):
    counts = 2_000_000 // np.arange(1, words + 1)
    return CorpusPlan(SgnsOptions(**options), counts, counts, int(counts.sum()))


def table_chances(table, words):
    own = table[:, 0] / 2**30
    return (np.bincount(table[:, 1], own, words) + np.bincount(table[:, 2], 1 - own, words)) / len(table)


@pytest.mark.parametrize(("classes", "width"), [(1, 1), (8, 1), (8, 2), (32, 4), (4, 4)])
def test_each_class_meets_its_blocks_by_rising_phase(classes, width):
    inputs, outputs = np.divmod(block_order(classes, width), classes)
    for side in (inputs, outputs):
        for chosen in range(classes):
            assert (inputs ^ outputs)[side == chosen].tolist() == list(range(classes))


def test_rounds_cover_every_job_once_in_an_order_of_the_epochs_own():
    plan = zipf_plan()
    first, second = (
        np.concatenate([plan.job_starts(e, r) for r in range(plan.rounds)]).tolist() for e in (0, 1)
    )
    assert sorted(first) == sorted(second) == list(range(0, plan.length, plan.job_size))
    assert first != second


def test_the_rate_falls_in_a_line_to_almost_nothing():
    plan = zipf_plan(lr=0.1, epochs=2)
    rates = np.concatenate([plan.rates(e, r, 4) for e in range(2) for r in range(plan.rounds)])
    np.testing.assert_allclose(rates, np.linspace(0.1, 0, len(rates), endpoint=False))


@pytest.mark.parametrize("exponent", [0.75, 0, -0.5, 1])
def test_noise_follows_the_counts_to_the_exponent(exponent):
    weights = (2_000_000 // np.arange(1, 5001)) ** float(exponent)
    table = whole_noise_table(zipf_plan(noise_exponent=exponent))
    np.testing.assert_allclose(table_chances(table, 5000), weights / weights.sum(), rtol=1e-5)


def test_noise_from_classes_pushes_each_word_as_noise_from_all_would():
    plan = plan_classes(zipf_plan(words=5003))
    assignment, shares = plan.assign(key=1), plan.words.shares
    assert plan.classes >= 8
    for chosen in range(plan.classes):
        members = assignment.output_class == chosen
        chances = table_chances(assignment.tables[chosen], len(shares))
        push = chances * assignment.noise_weights[chosen] * (shares[members].sum() - shares)
        np.testing.assert_allclose(push, plan.words.noise * members, rtol=1e-5)


def test_output_classes_change_every_round():
    plan = plan_classes(zipf_plan())
    assignments = [plan.assign(plan.corpus.round(0, number).class_key) for number in range(2)]
    assert plan.classes >= 8
    assert np.mean(assignments[0].output_class == assignments[1].output_class) < 2 / plan.classes


@pytest.mark.parametrize(("sample", "fewest_classes"), [(0, 32), (1e-3, 64)])
def test_copies_keep_every_word_to_a_part_of_a_class(sample, fewest_classes):
    plan = plan_classes(zipf_plan(words=20_000, sample=sample))
    words = np.append(np.arange(20_000), plan.copied)
    assert plan.classes >= fewest_classes
    assert plan.words.shares.max() * plan.classes <= 0.25 < plan.corpus.shares.max() * plan.classes
    np.testing.assert_allclose(np.bincount(words, plan.words.shares), plan.corpus.shares)
    np.testing.assert_allclose(np.bincount(words, plan.words.noise), plan.corpus.noise)


def test_a_few_words_get_one_class_and_no_copies():
    plan = plan_classes(zipf_plan(words=3))
    assert (plan.classes, len(plan.copied)) == (1, 0)


@pytest.mark.parametrize("counts", [[5], [1, 1], [9, 5, 5, 2, 1, 1, 0], [3, 2**40, 7, 2**62, 2**62, 7]])
def test_the_huffman_tree_has_the_least_cost(counts):
    links, counts = huffman_links(np.array(counts)), [max(count, 1) for count in counts]
    cost = 0
    for node, count in enumerate(counts):
        while node < len(links):
            node, cost = links[node] // 2, cost + count
    heap, least = sorted(counts), 0
    while len(heap) > 1:
        merged = heapq.heappop(heap) + heapq.heappop(heap)
        heapq.heappush(heap, merged)
        least += merged
    assert cost == least == sum(map(operator.mul, counts, path_lengths(links).tolist()))
    assert len(set(links.tolist())) == len(links)


def test_the_hash_is_fasttexts():
    assert [fnv1a(text.encode()) for text in ("a", "<wh", "é")] == [3826002220, 1048167652, 1023043777]


@pytest.mark.parametrize("lengths", ["3-6", "1-2", "4"])
def test_training_and_queries_agree_on_ngrams(monkeypatch, lengths):
    monkeypatch.setattr("wordvec_cli.core.vectors._HASHED_AT_ONCE", 2)
    words = ["where", "a", "</s>", "</s>", "女王様", "café", "<>", "", "😀x", "</s>"]
    options = SgnsOptions(subwords=lengths, buckets=1000)
    planned = WordRows(words, *options.ngram_lengths, options.buckets)
    for index, word in enumerate(words):
        own, *ngrams = planned.rows[planned.starts[index] : planned.starts[index + 1]]
        assert own == index
        buckets = [planned.buckets[row - len(words)] for row in ngrams]
        assert buckets == ngram_buckets(word, *options.ngram_lengths, 1000)


def test_totals_stay_exact_when_kernels_report_in_32_bits():
    """In 32 bits, 2**31 overflows and 2**27 + 1 rounds back."""
    part = Totals(np.int32(2**30), np.float32(2**26), np.int32(2**30))
    total = Totals() + part + part + Totals(np.int32(1), np.float32(1), np.int32(1))
    assert (int(total.units), float(total.loss), int(total.samples)) == (2**31 + 1, 2**27 + 1, 2**31 + 1)


def test_a_corpus_that_a_few_words_fill_gets_short_rounds():
    counts = 2_000_000 // np.arange(1, 50_001)
    plans = [CorpusPlan(SgnsOptions(sample=one), counts, counts, int(counts.sum())) for one in (0, 1e-3)]
    assert [round(plan.epoch_pairs / plan.rounds / 1e6) for plan in plans] == [1, 8]
    assert [plan_classes(plan).classes for plan in plans] == [32, 128]


@pytest.mark.parametrize(("pairs", "rounds"), [(None, 10), (30_000_000, 3), (10**12, 1), (1, 1_819)])
def test_round_pairs_sets_the_rounds_between_an_epoch_and_a_job(pairs, rounds):
    assert zipf_plan(round_pairs=pairs).rounds == rounds


def test_a_round_beyond_the_memory_is_refused(wordvec, folder, monkeypatch):
    monkeypatch.setattr("proclimits.get_memory_budget", lambda: None)
    monkeypatch.setattr("proclimits.get_machine_memory_bytes", lambda: 100_000)
    (folder / "c.txt").write_text("a b c d\n" * 1_000)
    run = ["train-sgns", "c.txt", "--sample", 0, "--epochs", 1]
    wordvec(*run, "--round-pairs", 10**9).failed("a round's pairs", "--round-pairs")
    wordvec(*run, "--round-pairs", 3_000).ok()
