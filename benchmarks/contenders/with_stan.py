"""RLDDM8 in Stan, through CmdStanPy."""

import logging
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

import cmdstanpy
import numpy as np

from benchmarks.contenders import serve, timed

SCRATCH = tempfile.TemporaryDirectory()


def children_time():
    return os.times().children_user + os.times().children_system


@cache
def compiled():
    source = shutil.copy(Path(__file__).with_name("rlddm8.stan"), SCRATCH.name)
    return cmdstanpy.CmdStanModel(stan_file=source, stanc_options={"O1": True})


def sample(start, settings, variances, subject, pair, **columns):
    people = int(subject.max()) + 1
    data = {"N": len(subject), "S": people, "pair": pair + 1, **columns}
    data["ends"] = np.searchsorted(subject, np.arange(people + 1))
    inits, model = {"group": start, "z": np.zeros((people, 7))}, compiled()
    metric = np.concatenate([variances[:14], np.full(7 * people, variances[14])])
    settings = {
        "inits": inits,
        "inv_metric": metric,
        "parallel_chains": 1,
        "show_progress": False,
        **settings,
    }
    return timed(lambda: model.sample(data, **settings), children_time)


def fit(seed, tune, draws, start, **data):
    """One chain, which is slow enough."""
    settings = {"chains": 1, "iter_warmup": tune, "iter_sampling": draws, "seed": seed}
    seconds, result = sample(start, settings | {"save_warmup": True}, **data)
    values = result.draws(inc_warmup=True).swapaxes(0, 1)

    def columns(name):
        return values[..., [column.startswith(name) for column in result.column_names]]

    steps = columns("n_leapfrog__")
    return {
        "seconds": seconds,
        "warm_up_share": steps[:, :tune].sum() / steps.sum(),
        "draws": np.concatenate([columns("group["), columns("person[")], axis=-1)[:, tune:],
        "divergences": columns("divergent__")[:, tune:].sum(),
    }


def gradient(start, **data):
    """Steps so small that every tree is full. A run of shallow trees gives the overhead."""
    settings = {"chains": 1, "iter_warmup": 0, "iter_sampling": 3, "adapt_engaged": False}
    seconds, steps = [], []
    for depth in (1, 7 if len(data["rt"]) > 3000 else 9):
        took, result = sample(start, settings | {"step_size": 1e-7, "max_treedepth": depth}, **data)
        seconds.append(took)
        steps.append(result.method_variables()["n_leapfrog__"].sum())
    return {"seconds": np.ptp(seconds) / np.ptp(steps)}


if __name__ == "__main__":
    logging.getLogger("cmdstanpy").disabled = True
    serve(globals(), "cmdstanpy", stan=".".join(map(str, cmdstanpy.cmdstan_version())))
