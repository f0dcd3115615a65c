"""Running an analysis, and writing its results."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rlddm_tutor.analysis import planning
from rlddm_tutor.analysis.comparing import compare_models
from rlddm_tutor.analysis.folder import require_free, staged
from rlddm_tutor.analysis.report import report_html
from rlddm_tutor.analysis.result import Analysis, versions
from rlddm_tutor.analysis.saved import write_netcdf
from rlddm_tutor.analysis.separate_fits import fit_separately
from rlddm_tutor.arguments import SEED, as_count, as_number
from rlddm_tutor.data import Reading, read_trials, write_csv
from rlddm_tutor.inference import GroupFit, fit_group
from rlddm_tutor.models import Model
from rlddm_tutor.models.belief_model import BeliefModel

DRAWS, MAX_DRAWS = 1500, 12_000

# Unless asked, chains are not lengthened past this many person-level values: about 2 GB of work.
_MAX_VALUES = 40_000_000
_OF_MODELS = ("priors", "lapse", "deadline", "trim")
_OF_SAMPLER = ("draws", "max_draws", "tune", "chains", "target_accept", "cores", "progress")


def analyse(
    data: Reading | str | os.PathLike | pd.DataFrame,
    models: planning.Models = None,
    *,
    scores: str | os.PathLike | pd.DataFrame | None = None,
    out: str | os.PathLike | None = None,
    overwrite: bool = False,
    by_group: bool = True,
    name: str | None = None,
    seed: int = 0,
    **options: Any,
) -> Analysis:
    """Fit each model to each group of a data set, as ``rlddm-tutor fit`` does.

    Parameters
    ----------
    data
        What :func:`~rlddm_tutor.data.read_trials` returned, or a file, folder or DataFrame that
        it can read with no further arguments.
    models
        One or several, which must predict the same responses. Each is a name or a model, which
        may have a learning rule of your own. By default "rlddm8", or "softmax2" for a table with
        no RTs, or "hgf2" for a table of inputs and responses.
    scores
        Questionnaire scores for :func:`~rlddm_tutor.data.read_scores`, with a row per person.
    out, overwrite
        If `out` is given, it is checked first and the results go there: see :func:`write_results`.
    by_group
        False fits everyone as one population, although the table has a ``group`` column.
    name
        What the report calls the data; by default the file's name.
    seed
        For all random numbers.
    **options
        ``priors, lapse, deadline, trim`` for the models given by name, and ``draws, max_draws,
        tune, chains, target_accept, cores, progress`` for :func:`~rlddm_tutor.inference.fit_group`.
        Unless `draws` or `max_draws` is given, a fit that has not converged is run again with up
        to 12,000 draws a chain.

    Returns
    -------
    Analysis
        Read its `converged` before anything else.
    """
    if unknown := [key for key in options if key not in _OF_MODELS + _OF_SAMPLER]:
        raise TypeError(f"options must be among {_OF_MODELS + _OF_SAMPLER}, but got {unknown}.")
    of_models, sampler = (
        {key: options[key] for key in keys if options.get(key) is not None}
        for keys in (_OF_MODELS, _OF_SAMPLER)
    )
    as_number("seed", seed, SEED)
    if out is not None:
        require_free(Path(out), overwrite)
    if name is None and isinstance(data, str | os.PathLike):
        name = Path(data).absolute().name
    reading = data if isinstance(data, Reading) else read_trials(data)
    chosen = planning.choose_models(models, reading.trials, of_models)
    groups = planning.split_groups(reading.trials, by_group)
    table = None if scores is None else planning.matched_scores(scores, reading.trials)
    fits = {
        # A stream for each group, so that adding a model does not change another's results.
        (model.name, group): _fit(model, own, np.random.default_rng([int(seed), place]), sampler)
        for model in chosen
        for place, (group, own) in enumerate(groups.items())
    }
    comparison = compare_models(fits) if len(chosen) > 1 else None
    settings = {"name": name, "seed": int(seed), "versions": versions()}
    result = Analysis(fits, reading, table, comparison, settings)
    if out is not None:
        write_results(result, out, overwrite=overwrite)
    return result


def _fit(model: Model, trials: pd.DataFrame, rng: np.random.Generator, sampler: dict) -> GroupFit:
    if isinstance(model, BeliefModel):
        return fit_separately(model, trials, rng=rng)
    if "draws" not in sampler:
        chains = as_count("chains", sampler.get("chains", 4))
        affordable = _MAX_VALUES // (chains * trials["subject"].nunique() * len(model.names))
        longest = sampler.get("max_draws", np.clip(affordable, DRAWS, MAX_DRAWS))
        sampler = sampler | {"draws": min(DRAWS, as_count("max_draws", longest))}
        sampler["max_draws"] = longest
    return fit_group(model, trials, rng=rng, **sampler)


def write_results(result: Analysis, out: str | os.PathLike, *, overwrite: bool = False) -> None:
    """Write the tables, ``posterior.nc`` and ``report.html``: all of them, or none.

    Parameters
    ----------
    result
        From :func:`analyse`.
    out
        A folder that is new or empty.
    overwrite
        Allows a folder with files in it. Earlier results are replaced, and all else is kept.
    """
    with staged(Path(out), overwrite) as folder:
        tables = {
            "summary.csv": result.summary,
            "subjects.csv": result.subjects,
            "trialwise.csv": result.trialwise,
            "comparison.csv": result.comparison,
            "differences.csv": result.differences,
            "regression.csv": None if result.validity is None else result.validity.table,
        }
        for name, table in tables.items():
            if table is not None:
                write_csv(table, folder / name)
        write_netcdf(result, folder / "posterior.nc")
        (folder / "report.html").write_text(report_html(result), encoding="utf-8")
