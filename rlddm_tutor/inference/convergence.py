"""Whether chains can be trusted, in plain words (thresholds from Vehtari et al. 2021)."""

import textwrap
from dataclasses import dataclass

import pandas as pd

MAX_R_HAT = 1.01
MIN_ESS = 400
MAX_DIVERGENT_SHARE = 0.001

# A fit has hundreds of person-level values, and by chance alone a few pass the group's limit.
MAX_PERSON_R_HAT = 1.02
MIN_PERSON_ESS = 100


@dataclass(frozen=True, eq=False)
class Convergence:
    """The verdict on a hierarchical fit. Printing it gives the verdict in words.

    Attributes
    ----------
    r_hat, ess
        The largest R-hat and smallest bulk effective sample size of the group's means and SDs.
        R-hat is NaN if it could not be computed.
    divergences, draws
        How many draws diverged, and how many there are.
    people
        Each subject's largest ``r_hat`` and smallest ``ess_bulk``.
    """

    r_hat: float
    ess: float
    divergences: int
    draws: int
    people: pd.DataFrame

    @property
    def mixed(self) -> bool:
        """Whether the chains agree, and are long enough."""
        return self.r_hat <= MAX_R_HAT and self.ess >= MIN_ESS

    @property
    def divergent(self) -> float:
        """The share of the draws that diverged."""
        return self.divergences / self.draws

    @property
    def diverged(self) -> bool:
        """Whether too many draws diverged."""
        return self.divergent > MAX_DIVERGENT_SHARE

    @property
    def problems(self) -> list[str]:
        """What is wrong at the group level, each with its remedy."""
        found = []
        if pd.isna(self.r_hat):
            found.append("The chains cannot be compared. Run at least two, with more draws.")
        elif self.r_hat > MAX_R_HAT:
            found.append(
                f"The chains disagree (R-hat {self.r_hat:.3f}; the limit is {MAX_R_HAT}). Run more "
                "draws; if that does not help, the data may not support so rich a model."
            )
        if self.ess < MIN_ESS:
            found.append(
                f"The draws are worth only {self.ess:.0f} independent ones ({MIN_ESS} are needed). "
                "Run more draws."
            )
        if self.diverged:
            found.append(
                f"{self.divergences} of {self.draws} draws diverged, so part of the posterior may "
                "be missed. Raise target_accept. If there are many, look for very fast responses "
                "in a model without lapses."
            )
        return found

    @property
    def ok(self) -> bool:
        """Whether the group-level results can be used."""
        return not self.problems

    @property
    def poorly_mixed(self) -> list:
        """Subjects whose own estimates should not be relied on."""
        fine = (self.people["r_hat"] <= MAX_PERSON_R_HAT) & (
            self.people["ess_bulk"] >= MIN_PERSON_ESS
        )
        return self.people.index[~fine].tolist()

    def __repr__(self) -> str:
        if self.ok:
            lines = [
                f"Converged at the group level: R-hat at most {self.r_hat:.3f}, effective sample "
                f"size at least {self.ess:.0f}, {self.divergences} of {self.draws} draws diverged."
            ]
        else:
            lines = ["NOT converged: do not interpret these estimates yet.", *self.problems]
        if poor := self.poorly_mixed:
            lines.append(
                f"The chains mixed poorly for {len(poor)} of {len(self.people)} people, so do not "
                f"rely on their own estimates: {', '.join(map(str, poor))}."
            )
        return "\n".join(textwrap.fill(line, 80) for line in lines)
