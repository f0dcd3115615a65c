"""CPU time of the other public functions: the first call after installing, and a later one."""

import os
import subprocess
import sys
import tempfile

import numpy as np
import pandas as pd

from benchmarks._measure import figure, publish, table
from benchmarks.contenders import timed
from rlddm_tutor import data, inference, models, tasks
from rlddm_tutor.inference import bayes_factors
from rlddm_tutor.models import ddm, hgf

RNG = np.random.default_rng(101)
RLDDM8, HGF2 = models.get("rlddm8"), models.get("hgf2")
MEDIAN = dict(zip(RLDDM8.names, [1.8, -0.05, 0.5, -0.04, 4.0, 0.3, 0.15], strict=True))
SD = dict(zip(RLDDM8.names, [0.2, 0.06, 0.2, 0.05, 0.3, 0.7, 0.7], strict=True))


def inputs() -> np.ndarray:
    """New ones every time, so that no grid is used twice."""
    return (RNG.random(200) < np.resize(np.repeat([0.75, 0.25], 25), 200)) * 1


def bandit(n_people: int) -> pd.DataFrame:
    people = RLDDM8.draw_people(n_people, MEDIAN, SD, rng=RNG)
    return RLDDM8.simulate(people, tasks.Bandit(deadline=None), rng=RNG)


def beliefs(n_people: int) -> pd.DataFrame:
    people = {"omega": RNG.uniform(-5, -3, n_people), "theta": 0.05}
    return HGF2.simulate(people, inputs(), rng=RNG)


def scores(*shape: int) -> np.ndarray:
    return RNG.normal(size=shape)


#: Each function, and what makes its arguments. They run in this order, in one new process.
WORK = {
    "`ddm.sample`, 100,000 trials": (ddm.sample, lambda: (scores(100_000), 2, 0.3)),
    "`ddm.logpdf`, the same": (ddm.logpdf, lambda: (1.0, 1, scores(100_000), 2, 0.3)),
    "`ddm.cdf`, the same": (ddm.cdf, lambda: (1.0, 1, scores(100_000), 2, 0.3)),
    "`simulate`, 23 × 60": (bandit, lambda: (23,)),
    "`fit_people`, 23 × 60, 8 starts": (inference.fit_people, lambda: (RLDDM8, bandit(23))),
    "`design.rehearse`, 400 people at two lengths": (
        inference.design.rehearse,
        lambda: (RLDDM8, MEDIAN, SD, [60, 240]),
    ),
    "`read_trials`, a table of 60,000 rows": (data.read_trials, lambda: (bandit(1000),)),
    "`hgf.beliefs`, 200 trials": (hgf.beliefs, lambda: (inputs(), -4, 0.05)),
    "`fit_evidence`, 1 × 200": (inference.fit_evidence, lambda: (HGF2, beliefs(1))),
    "`fit_evidence`, 470 × 200": (inference.fit_evidence, lambda: (HGF2, beliefs(470))),
    "`random_effects`, 470 people and 6 models": (
        inference.random_effects,
        lambda: (scores(470, 6),),
    ),
    "`bayes_factors.t_test`, 23 + 23": (bayes_factors.t_test, lambda: scores(2, 23)),
    "`bayes_factors.rank_sum`, 23 + 23": (bayes_factors.rank_sum, lambda: scores(2, 23)),
    "`bayes_factors.mixed_anova`, 23 + 23": (bayes_factors.mixed_anova, lambda: scores(2, 23, 2)),
}


def seconds(name: str) -> str:
    function, make = WORK[name]
    arguments = make()
    return figure(timed(lambda: function(*arguments))[0])


if __name__ == "__main__" and sys.argv[1:]:
    rows = [{"Work": name, "First, CPU s": seconds(name), "Later": seconds(name)} for name in WORK]
    publish("functions", table(rows))
elif __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-m", "benchmarks.functions", "with nothing compiled"]
        subprocess.run(command, env=os.environ | {"NUMBA_CACHE_DIR": cache}, check=True)
