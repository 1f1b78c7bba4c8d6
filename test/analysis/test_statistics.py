import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from gaze_teach_ros.analysis.anova import mixed_anova
from gaze_teach_ros.analysis.pairs import holm
from gaze_teach_ros.analysis.permutation import permutation_p
from gaze_teach_ros.analysis.workload import analyse_workload

# The paper's Table 4: mean and SD for Wearable, HMD-Ego and HMD-Top-down.
TABLE_4 = {
    ("forward", "without"): [(1.86, 2.07), (13.29, 7.50), (50.50, 9.31)],
    ("forward", "with"): [(8.08, 7.33), (25.75, 14.21), (60.96, 18.08)],
    ("reversed", "without"): [(5.83, 7.15), (30.25, 20.70), (54.33, 12.57)],
    ("reversed", "with"): [(15.79, 8.29), (36.71, 19.24), (51.54, 8.93)],
}
seeds = st.integers(0, 2**32 - 1)


def tidy(scores, orders):
    rows = [
        (f"P{p}", orders[p], f"i{i}", f"d{d}", score) for (p, i, d), score in np.ndenumerate(scores)
    ]
    return pd.DataFrame(rows, columns=["participant", "order", "instruction", "device", "rtlx"])


@given(seeds)
@settings(max_examples=10)
def test_any_data_with_table_4s_means_and_sds_gives_the_papers_eta_squared(seed):
    rng, rows = np.random.default_rng(seed), []
    for (order, instruction), cells in TABLE_4.items():
        for device, (mean, sd) in enumerate(cells):
            scores = mean + sd * stats.zscore(rng.normal(size=4), ddof=1)
            rows += [(f"{order}{p}", order, instruction, device, x) for p, x in enumerate(scores)]
    table = pd.DataFrame(rows, columns=["participant", "order", "instruction", "device", "rtlx"])
    result = analyse_workload(table.astype({"device": str}))
    assert round(result.effects["device"].eta2, 4) == 0.6995
    assert round(result.effects["instruction"].eta2, 4) == 0.0244
    printed = [cell for cells in TABLE_4.values() for cell in cells]
    np.testing.assert_allclose(result.cells[["mean", "sd"]], printed)


@pytest.mark.parametrize("between", ["gender", "treatment"], ids=["balanced", "unbalanced"])
def test_the_anova_matches_rs_afex(data_dir, between):
    names = {"id": "participant", between: "order", "phase": "instruction", "hour": "device"}
    table = pd.read_csv(data_dir / "anova/obk_long.csv", dtype=dict.fromkeys(names, str))
    table = table.rename(columns=names | {"value": "rtlx"}).sample(frac=1, random_state=0)
    effects = analyse_workload(table).effects
    expected = pd.read_csv(data_dir / f"anova/r_{between}_type3.csv", index_col="effect")[1:]
    expected = expected.fillna({"gg_eps": 1.0, "p_gg": expected["p"]})
    expected = expected.rename(
        columns={"gg_eps": "epsilon", "pes": "eta2_partial", "ges": "eta2_generalized"}
    )
    assert len(effects) == len(expected) == 7
    for name, row in expected.iterrows():
        for key, value in vars(effects[":".join(map(names.get, name.split(":")))]).items():
            if key != "eta2":
                assert value == pytest.approx(row[key], rel=1e-9, abs=1e-20), (name, key)


@given(seeds, st.lists(st.integers(2, 5), min_size=2, max_size=4), st.integers(2, 4))
@settings(max_examples=20)
def test_effects_with_a_simpler_equivalent_match_it(seed, sizes, devices):
    groups = np.repeat(list("abcd")[: len(sizes)], sizes)
    scores = np.random.default_rng(seed).normal(50, 15, (len(groups), 2, devices))
    effects = mixed_anova(scores, groups, "order", ["instruction", "device"])
    means, changes = scores.mean(axis=(1, 2)), np.diff(scores.mean(axis=2)).ravel()
    for name, values in (("order", means), ("order:instruction", changes)):
        expected = stats.f_oneway(*(values[groups == group] for group in set(groups)))
        assert (effects[name].F, effects[name].p) == pytest.approx(tuple(expected))
    assert 1 / (devices - 1) - 1e-9 <= effects["device"].epsilon <= 1 + 1e-9

    alone = mixed_anova(scores, [""] * len(groups), "order", ["instruction", "device"])
    assert set(alone) == {"instruction", "device", "instruction:device"}
    assert alone["instruction"].p == pytest.approx(stats.ttest_1samp(changes, 0).pvalue)


def test_identical_answers_give_no_test_rather_than_a_false_one():
    scores = np.broadcast_to([10.1, 20.2, 30.3], (4, 2, 3))
    content = analyse_workload(tidy(scores, "abab")).as_json()
    assert content["effects"]["device"]["eta2"] == pytest.approx(1)
    assert {effect["p"] for effect in content["effects"].values()} == {None}
    assert {pair["p_holm"] for pair in content["pairs"]} == {None}


def test_pairs_are_paired_t_tests_corrected_within_their_factor():
    scores = np.random.default_rng(1).normal([20, 30, 55], 8, (6, 2, 3))
    instruction, *pairs = analyse_workload(tidy(scores, "ababab")).pairs
    assert instruction.p_holm == instruction.p
    means = scores.mean(axis=1).T
    for pair, (first, second) in zip(pairs, itertools.combinations(means, 2), strict=True):
        expected = stats.ttest_rel(second, first)
        assert (pair.ci95_low, pair.ci95_high) == pytest.approx(expected.confidence_interval())
        assert (pair.p, pair.dz) == pytest.approx((expected.pvalue, expected.statistic / 6**0.5))
    assert min(pair.p_holm for pair in pairs) == pytest.approx(3 * min(pair.p for pair in pairs))


@given(st.lists(st.floats(0, 1), min_size=1, max_size=6))
def test_holm_is_the_closed_bonferroni_test(p):
    for index, corrected in enumerate(holm(p)):
        subsets = (s for n in range(len(p)) for s in itertools.combinations(range(len(p)), n + 1))
        worst = max(len(s) * min(p[i] for i in s) for s in subsets if index in s)
        assert corrected == pytest.approx(min(worst, 1))


def scipy_p(counts, resamples):
    def spread(*levels, axis):
        return np.var([level.mean(axis=axis) for level in levels], axis=0)

    options = {"permutation_type": "samples", "alternative": "greater", "vectorized": True}
    return stats.permutation_test(
        list(counts.T), spread, n_resamples=resamples, random_state=0, **options
    ).pvalue


@given(seeds, st.sampled_from([(2, 4), (4, 3), (8, 2)]))
@settings(max_examples=20)
def test_the_exact_permutation_test_matches_scipys(seed, shape):
    counts = np.random.default_rng(seed).integers(5, 9, shape).astype(float)
    assert permutation_p(counts) == pytest.approx(scipy_p(counts, np.inf))


def test_the_estimated_permutation_test_is_near_scipys_and_repeats():
    counts = np.random.default_rng(3).binomial(8, [0.8, 0.75, 0.7, 0.6], (8, 4)).astype(float)
    assert 0.01 < permutation_p(counts) == permutation_p(counts.copy()) < 0.9
    assert permutation_p(counts) == pytest.approx(scipy_p(counts, 20_000), abs=0.015)


def test_counts_at_the_ceiling_are_seldom_significant_by_chance():
    rng = np.random.default_rng(0)
    studies = [rng.binomial(8, rng.uniform(0.7, 1, (8, 1)), (8, 2)) for _ in range(400)]
    assert np.mean([permutation_p(counts.astype(float)) < 0.05 for counts in studies]) <= 0.05
    assert permutation_p(np.full((8, 4), 8.0)) == 1
