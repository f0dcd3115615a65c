"""How often the fMRI pipeline raises a false alarm, and how often it finds a planted signal.

Every person is simulated from behaviour to scans and goes through the whole first level. The
results are in docs/validation-fmri.md. Exits with 1 if a rate is outside its target.
"""

import argparse
import sys
import time
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats

from rlddm_tutor.arguments import as_count
from rlddm_tutor.studies import fmri, fmri_design, fmri_scans, gambling

DEGREES_OF_FREEDOM = 22 + 23 - 6
SIGNALS = {"prediction_error": 1, "mean_value": 2}  # And the GLM that has each.
ALPHA, PERMUTATIONS = 0.05, 999
FALSE_ALARMS, LEAST_POWER = (0.02, 0.08), 0.8

type Sample = tuple[dict[str, np.ndarray], pd.Series]


def scan_study(signals: list[str], strength: float, rng: np.random.Generator) -> Sample:
    """Slopes of new people, from regressors made with each population's median rates."""
    people, trials = gambling.simulate_cohort(rng=rng)
    people = people.drop(people.index[people["group"] == "control"][0])  # The paper lost one too.
    trials = trials[trials["subject"].isin(people.index)]
    cohort = gambling.Cohort(people, fmri_design.add_onsets(trials, rng=rng))
    means = np.array([gambling.population(group)["mean"] for group in people["group"]])
    values = pd.DataFrame(gambling.MODEL.to_natural(means), people.index, gambling.MODEL.names)
    glms = [SIGNALS[signal] for signal in signals]
    slopes = fmri.scan_cohort(cohort, values, glms=glms, strength=strength, rng=rng)
    return {s: slopes[SIGNALS[s]][s] for s in signals}, people["group"]


def analyse(sample: Sample, rng: np.random.Generator) -> Iterator[tuple[str, str, fmri.GroupMap]]:
    """The average and the group difference of each signal, with the four covariates."""
    slopes, groups = sample
    covariates = fmri.simulate_covariates(groups, rng=rng)
    for signal, volumes in slopes.items():
        for effect in ("mean", "difference"):
            result = fmri.second_level(
                volumes, groups, covariates, effect=effect, permutations=PERMUTATIONS, rng=rng
            )
            yield signal, effect, result


def outcomes(null: int, planted: int, rng: np.random.Generator) -> Iterator[tuple]:
    """Rows of what was planted, the signal, the test, whether it rejected, and the peak t."""
    uncorrected = stats.t.isf(0.001, DEGREES_OF_FREEDOM)
    for _ in range(null):
        for signal, effect, result in analyse(scan_study(["prediction_error"], 0.0, rng), rng):
            top = np.nanmax(result.t)
            yield "nothing", signal, effect, np.nanmin(result.p_fwe) <= ALPHA, top
            if effect == "mean":
                yield "nothing", signal, "uncorrected", top > uncorrected, top
    for _ in range(planted):
        for signal, effect, result in analyse(scan_study(list(SIGNALS), 1.0, rng), rng):
            if effect == "difference":
                rejected = np.nanmin(result.p_fwe) <= ALPHA
                yield "equal gains", signal, effect, rejected, np.nanmax(result.t)
                continue
            for region in fmri.TABLE_4.loc[signal].index:
                peak = result.peak(fmri_scans.REGIONS[region])
                yield "signal", signal, region, result.p_fwe[peak] <= ALPHA, result.t[peak]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--null", type=int, default=500, help="analyses with no average signal")
    parser.add_argument("--planted", type=int, default=500, help="analyses with the signals")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--csv", help="a file for the table of rates")
    given = parser.parse_args()
    try:
        for size in ("null", "planted"):
            as_count(f"--{size}", getattr(given, size))
    except ValueError as error:
        parser.error(str(error))
    keys = ["planted", "signal", "test"]
    rows = outcomes(given.null, given.planted, np.random.default_rng(given.seed))
    table = (
        pd.DataFrame(rows, columns=[*keys, "rejected", "t"])
        .groupby(keys, sort=False)
        .agg(n=("t", "size"), rate=("rejected", "mean"), se=("rejected", "sem"), t=("t", "median"))
    )
    print(table.round(3).to_string(), f"\n{time.process_time():.0f} s of CPU time")
    if given.csv:
        table.round(3).to_csv(given.csv, lineterminator="\n")
    alarms = table["rate"]["nothing"].drop("uncorrected", level="test")
    met = alarms.between(*FALSE_ALARMS).all() and table["rate"]["signal"].min() >= LEAST_POWER
    print("Targets met." if met else "Targets NOT met.")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
