"""The fMRI analysis of Wiehler & Peters (2024), with nilearn in place of SPM."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from nibabel import Nifti1Image
from nilearn.glm import ARModel, OLSModel
from nilearn.image import smooth_img
from nilearn.mass_univariate import permuted_ols

from rlddm_tutor.arguments import NON_NEGATIVE, Seed, as_array, as_count, as_number
from rlddm_tutor.studies import fmri_design, fmri_scans, gambling

#: Published Table 4: peaks across both groups. Its p values below .001 are given as .001.
TABLE_4 = pd.DataFrame(
    [
        ("mean_value", "vmPFC", -4, 38, 6, 4.73, 0.002),
        ("prediction_error", "left striatum", -10, 6, -10, 5.69, 0.001),
        ("prediction_error", "right striatum", 12, 10, -12, 6.77, 0.001),
        ("prediction_error", "vmPFC", -4, 56, -4, 6.26, 0.001),
    ],
    columns=["signal", "region", "x", "y", "z", "t", "p_fwe"],
).set_index(["signal", "region"])

#: Published Table 5: inclusion Bayes factors. The condition is the prediction error's sign.
TABLE_5 = pd.DataFrame(
    {"left striatum": [1060.335, 0.878, 1.966], "right striatum": [7059.337, 0.719, 1.759]},
    ["condition", "group", "interaction"],
)

#: Published: the evidence for no group difference in the vmPFC's value signal.
VALUE_BF01 = 3.179

# Published mean and SD of each covariate.
_COVARIATES = {
    "control": {
        "age": (26.52, 5.92),
        "bdi": (7.61, 7.94),
        "ftnd": (1.83, 2.18),
        "audit": (6.52, 4.57),
    },
    "gambling": {
        "age": (25.91, 6.47),
        "bdi": (15.41, 11.41),
        "ftnd": (2.14, 2.58),
        "audit": (6.09, 7.14),
    },
}

# Enough to estimate one autocorrelation to about .003.
_VOXELS_FOR_NOISE = 400


def simulate_covariates(groups: pd.Series, *, rng: Seed = None) -> pd.DataFrame:
    """Age, depression, smoking and drinking scores with each group's published mean and SD."""
    if strangers := set(groups) - set(_COVARIATES):
        raise ValueError(f"groups must be among {list(_COVARIATES)}, but got {strangers}.")
    mean, sd = np.array([list(_COVARIATES[group].values()) for group in groups]).T
    scores = np.random.default_rng(rng).gamma((mean / sd) ** 2, sd**2 / mean)  # Never negative.
    return pd.DataFrame(scores.T, groups.index, list(_COVARIATES["control"]))


def first_level(
    scans: Nifti1Image, designs: Sequence[pd.DataFrame], *, fwhm: float = 8.0
) -> list[dict[str, np.ndarray]]:
    """Smooth one person's scans and regress every voxel on each design matrix.

    As in SPM, the noise is autocorrelated in time, by one amount for all voxels.

    Parameters
    ----------
    scans
        A 4D image.
    designs
        From :func:`fmri_design.design_matrix`.
    fwhm
        The smoothing kernel's full width at half maximum, in mm.

    Returns
    -------
    list
        For each design, a volume of slopes for each of its columns.
    """
    if len(scans.shape) != 4 or any(len(design) != scans.shape[3] for design in designs):
        raise ValueError(
            f"scans must be 4D with a scan for each row of a design, but has shape {scans.shape}."
        )
    width = as_number("fwhm", fwhm, NON_NEGATIVE) or None
    bold = np.asarray(scans.dataobj).reshape(-1, scans.shape[3]).T
    bold = np.where(np.isfinite(bold), bold, 0).astype(float)  # As smooth_img treats gaps.
    sample = bold[:, :: max(1, bold.shape[1] // _VOXELS_FOR_NOISE)]
    slopes = []
    for design in designs:
        left = OLSModel(design.to_numpy()).fit(sample).residuals
        autocorrelation = np.sum(left[1:] * left[:-1]) / np.sum(left**2)
        # Both steps are linear, so one matrix fits every voxel, and smoothing a few volumes of
        # slopes gives what smoothing hundreds of scans would.
        weights = ARModel(design.to_numpy(), autocorrelation).fit(np.eye(len(design))).theta
        rough = Nifti1Image((weights @ bold).T.reshape(*scans.shape[:3], -1), scans.affine)
        volumes = np.moveaxis(smooth_img(rough, width).get_fdata(), -1, 0)
        slopes.append(dict(zip(design, volumes, strict=True)))
    return slopes


def scan_cohort(
    cohort: gambling.Cohort,
    values: pd.DataFrame,
    *,
    glms: Sequence[int] = fmri_design.GLMS,
    strength: float = 1.0,
    fwhm: float = 8.0,
    rng: Seed = None,
) -> dict[int, dict[str, np.ndarray]]:
    """Simulate everyone's scans and do the first level, keeping only the slopes.

    Parameters
    ----------
    cohort
        Its trials need onsets. Each brain follows that person's true parameters.
    values
        The parameters from which the analyst makes regressors, a row per subject.
    glms, strength, fwhm
        As in :func:`fmri_design.events`, :func:`fmri_scans.simulate_scans`, :func:`first_level`.
    rng
        A seed or a NumPy generator.

    Returns
    -------
    dict
        By GLM and then by regressor, an array with a volume for each row of ``cohort.people``.
        A regressor that someone lacks is left out.
    """
    rng, model = np.random.default_rng(rng), gambling.MODEL
    true, assumed = (
        fmri_design.add_signals(model, own[model.names], cohort.trials).groupby("subject")
        for own in (cohort.people, values)
    )
    people = []
    for subject in cohort.people.index:
        scans = fmri_scans.simulate_scans(true.get_group(subject), strength=strength, rng=rng)
        events = [fmri_design.events(assumed.get_group(subject), glm) for glm in glms]
        designs = [fmri_design.design_matrix(own, scans.shape[3]) for own in events]
        people.append(first_level(scans, designs, fwhm=fwhm))
    return {
        glm: {
            name: np.array([own[name] for own in slopes])
            for name in slopes[0]
            if all(name in own for own in slopes) and not name.startswith("drift_")
        }
        for glm, slopes in zip(glms, zip(*people, strict=True), strict=True)
    }


class GroupMap(NamedTuple):
    """A second-level result.

    Attributes
    ----------
    t, p_fwe
        Volumes of t values and of p values corrected over the mask. Both are NaN outside it.
    null_max_t
        The largest t in the mask under each permutation.
    """

    t: np.ndarray
    p_fwe: np.ndarray
    null_max_t: np.ndarray

    def peak(self, region: np.ndarray) -> tuple[int, ...]:
        """The index of the voxel with the highest t in a region."""
        best = np.nanargmax(np.where(region, self.t, np.nan))
        return tuple(map(int, np.unravel_index(best, self.t.shape)))


def second_level(
    slopes: np.ndarray,
    groups: pd.Series,
    covariates: pd.DataFrame | None = None,
    *,
    effect: str = "mean",
    mask: np.ndarray = fmri_scans.MASK,
    permutations: int = 1999,
    rng: Seed = 0,
) -> GroupMap:
    """Test people's slopes in a two-sample model, with family-wise correction within a mask.

    The correction is by permutation of the largest t, where SPM uses random field theory.

    Parameters
    ----------
    slopes
        A volume for each person.
    groups
        Each person's group, one of two, in the same order.
    covariates
        With the index of `groups`. They are z-scored.
    effect
        "mean": is the two groups' average above 0? "difference": do they differ, either way?
        A positive t then favours the group whose label sorts first.
    mask
        A volume that is true in the voxels to test.
    permutations
        The smallest possible p is 1 / (permutations + 1).
    rng
        A seed or a NumPy generator.
    """
    if effect not in ("mean", "difference"):
        raise ValueError(f"effect must be 'mean' or 'difference', but got {effect!r}.")
    mask = np.asarray(mask, dtype=bool)
    if np.shape(slopes) != (len(groups), *mask.shape) or not mask.any():
        raise ValueError(
            f"slopes must hold a volume like the (non-empty) mask for each of {len(groups)} "
            f"people, but the shapes are {np.shape(slopes)} and {mask.shape}."
        )
    design = _second_level_design(groups, covariates)
    result = permuted_ols(
        design[[effect]].to_numpy(),
        as_array("slopes", np.asarray(slopes)[:, mask]),
        design.drop(columns=effect).to_numpy(),
        model_intercept=False,
        n_perm=as_count("permutations", permutations),
        two_sided_test=effect == "difference",
        random_state=int(np.random.default_rng(rng).integers(2**31)),
    )
    t, p_fwe = np.full((2, *mask.shape), np.nan)
    t[mask], p_fwe[mask] = result["t"][0], 10 ** -result["logp_max_t"][0]
    return GroupMap(t, p_fwe, result["h0_max_t"][0])


def _second_level_design(groups: pd.Series, covariates: pd.DataFrame | None) -> pd.DataFrame:
    codes, labels = groups.factorize(sort=True)
    if len(labels) != 2 or (codes < 0).any():
        raise ValueError(f"groups must put everyone in one of two groups, but has {list(labels)}.")
    design = pd.DataFrame({"mean": 1.0, "difference": 0.5 - codes})
    if covariates is not None:
        if not covariates.index.equals(groups.index):
            raise ValueError("covariates must have the same index as groups.")
        for k, scores in enumerate(as_array("covariates", covariates).T):
            design[k] = (scores - scores.mean()) / (scores.std() or 1.0)
    if not np.linalg.matrix_rank(design) == design.shape[1] < len(design):
        raise ValueError(
            "covariates must vary, must not repeat each other or the groups, and must be at "
            "least three fewer than the people."
        )
    return design
