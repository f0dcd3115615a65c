"""Hierarchical RLDDM8 beside Stan and HSSM. It takes about an hour."""

import arviz_stats
import numpy as np
import pandas as pd
import xarray as xr

from benchmarks import _peers
from benchmarks._measure import PAPER_MODEL, figure, median_and_worst, publish, simulate, table
from rlddm_tutor import data

TOOLS = {"ours": "Ours", "hssm": "HSSM", "stan": "Stan"}
SEEDS, FITTED = (201, 202, 203), [(8, 40), (23, 60)]
TIMED = [(23, 60), (230, 60), (23, 600)]
PEERS_RUN = {"tune": 200, "draws": 400}
N_GROUP = 2 * len(PAPER_MODEL.names)


def job(work: str, trials: pd.DataFrame, **settings: int) -> dict:
    low, high = PAPER_MODEL.group_priors()[2:]
    # The peers must start with every non-decision time below the fastest RT.
    start = [1.8, 0, 0.11, -0.2, 3, -0.5, -0.5, 0.2, 0.05, 0.02, 0.02, 1, 0.5, 0.5]
    numbered = {name: trials[name].factorize()[0] for name in ("subject", "pair")}
    columns = {name: trials[name] for name in ("trial", "reward", "rt")}
    columns |= {"choice": trials["choice"].astype(int), **numbered}
    # From unit variances they would spend most of their time in the first hundred warm-up draws.
    of_means = (4 * np.array(start[7:]) / (high - low)[:7]) ** 2 / trials["subject"].nunique()
    guesses = {"start": start, "variances": [*of_means, *[0.1] * 7, 0.5]}
    return {"work": work, "low": low, "high": high, **guesses, **columns, **settings}


def diagnose(result: dict) -> dict:
    chains = (
        result["draws"] if len(result["draws"]) > 1 else np.split(np.array(*result["draws"]), 2)
    )
    draws = xr.DataArray(np.array(chains), dims=["chain", "draw", "parameter"])
    ess, group = arviz_stats.ess(draws), draws[..., :N_GROUP]
    return {
        "seconds": result["seconds"],
        "rate": float(ess.min()) / result["seconds"],
        "warm_up_share": result.get("warm_up_share", 0),
        "r_hat": float(arviz_stats.rhat(draws).max()),
        "divergent": 100 * result["divergences"] / draws[..., 0].size,
        "mean": group.mean(["chain", "draw"]).to_numpy(),
        "sd": group.std(["chain", "draw"]).to_numpy(),
        "error": arviz_stats.mcse(group).to_numpy(),
    }


def fit_rows(size: str, results: dict) -> list[dict]:
    runs = {
        tool: pd.DataFrame([diagnose(own[f"{size}, seed {seed}"]) for seed in SEEDS])
        for tool, own in results.items()
        if own
    }
    rows, ours = [], runs["ours"]
    for tool, name in TOOLS.items():
        rows.append(row := {"People × trials": size, "Tool": name, "CPU s": "not run"})
        if (run := runs.get(tool)) is None:
            continue
        row["CPU s"] = median_and_worst(run["seconds"])
        row["Least ESS a second"] = median_and_worst(run["rate"], min)
        row["Largest R-hat"] = f"{run['r_hat'].median():.3f} ({run['r_hat'].max():.3f})"
        row["Divergent, %"] = median_and_worst(run["divergent"])
        if tool != "ours":
            ratio, gap = ours["rate"] / run["rate"], np.abs(np.stack(run["mean"] - ours["mean"]))
            noise = np.hypot(np.stack(run["error"]), np.stack(ours["error"]))
            row["Ours is faster by"] = median_and_worst(ratio, min)
            row["With their warm-up free"] = median_and_worst(
                ratio * (1 - run["warm_up_share"]), min
            )
            in_sds = (gap / np.stack(ours["sd"])).max()
            row["Largest gap, SDs (errors)"] = f"{in_sds:.2f} ({(gap / noise).max():.1f})"
    return rows


def gradient_row(name: str, trials: pd.DataFrame, results: dict) -> dict:
    row = {"People × trials": name}
    for tool, own in results.items():
        result = own.get(name, {"refused": "not run"})
        row[f"{TOOLS[tool]}, µs"] = result.get("refused") or figure(1e6 * result["seconds"])
    return row | {"Ours, ns a trial": figure(1e9 * results["ours"][name]["seconds"] / len(trials))}


def main() -> None:
    timed = {f"{n} × {t}": simulate(n, t, SEEDS[0])[1] for n, t in TIMED}
    timed["28 real people"] = data.probabilistic_selection()
    jobs = {name: job("gradient", trials) for name, trials in timed.items()}
    for n, t in FITTED:
        for seed in SEEDS:
            trials = simulate(n, t, seed)[1]
            jobs[f"{n} × {t}, seed {seed}"] = job("fit", trials, seed=seed, **PEERS_RUN)
    results = {tool: _peers.run(tool, jobs) for tool in TOOLS}
    publish(
        "hierarchical",
        table([row for n, t in FITTED for row in fit_rows(f"{n} × {t}", results)]),
        "One evaluation of the log posterior and its gradient:",
        table([gradient_row(name, trials, results) for name, trials in timed.items()]),
        f"Versions: {'; '.join(own['versions'] for own in results.values() if own)}.",
    )


if __name__ == "__main__":
    main()
