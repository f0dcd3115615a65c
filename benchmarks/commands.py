"""Clock time of the commands, from the start of the process. Run it on an idle machine."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks._measure import figure, median_and_worst, publish, simulate, table

COMMAND = Path(sys.executable).with_name("rlddm-tutor")


def seconds(*arguments: object) -> float:
    """A fit that has not converged exits with an error, and so stops the benchmark."""
    start = time.perf_counter()
    subprocess.run([COMMAND, *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - start


def handed_in(folder: Path) -> Path:
    """A folder that holds the solutions to the first worksheet, from `init`."""
    (inbox := folder / "inbox").mkdir()
    shutil.copy(next(folder.glob("course/solutions/01_*.ipynb")), inbox / "student.ipynb")
    return inbox


def rows(folder: Path) -> dict[str, str]:
    def saved(n_people: int, seed: int) -> Path:
        simulate(n_people, 60, seed)[1].to_csv(path := folder / f"{seed}.csv", index=False)
        return path

    def fit(seed: int, n_people: int = 23) -> float:
        file = saved(n_people, seed)
        return seconds("fit", file, "--model", "rlddm8", "--out", file.with_suffix(""))

    # As after installing: nothing has been compiled, and matplotlib has not listed the fonts.
    os.environ["NUMBA_CACHE_DIR"], os.environ["MPLCONFIGDIR"] = (str(folder / n) for n in "nm")
    os.environ["PYTENSOR_FLAGS"] = f"base_compiledir={folder / 'pytensor'}"
    return {
        "`fit`, 23 × 60, the first time after installing": figure(fit(100)),
        "`fit`, 23 × 60": median_and_worst(map(fit, (101, 102, 103))),
        "`fit`, 8 × 60": figure(fit(104, 8)),
        "`tidy`, 1,380 rows": figure(seconds("tidy", saved(23, 105))),
        "`tidy`, 960,000 rows": figure(seconds("tidy", saved(16_000, 106))),
        "`init`": figure(seconds("init", folder / "course")),
        "`release`, one worksheet": figure(seconds("release", folder / "class", 1)),
        "`mark`, one student": figure(seconds("mark", folder / "class", 1, handed_in(folder))),
        "`--help`": median_and_worst(seconds("--help") for _ in range(3)),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        found = rows(Path(scratch))
    publish("commands", table([{"Command": name, "Seconds": s} for name, s in found.items()]))
