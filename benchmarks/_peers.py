"""Installing each peer in an environment of its own, under _build/peers, and giving it work."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np

from benchmarks._measure import ROOT
from make import find_uv

HOME = ROOT / "_build" / "peers"

# HSSM and pyhgf need different versions of JAX. HSSM brings ssm-simulators.
_FROM_PYPI = {"hssm": ["hssm==0.5.*"], "pyhgf": ["pyhgf==0.3.*"]}

# Idle threads spin, and would be charged as CPU time.
_ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "XLA_FLAGS": "--xla_cpu_multi_thread_eigen=false",
    "NPROC": "1",
    "JAX_ENABLE_X64": "1",
}


def _python(peer: str) -> list:
    """The command that starts a contender's Python, after installing the peer if need be."""
    if peer == "ours":
        return [sys.executable]
    home = (HOME / peer).resolve()
    python = home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if peer == "stan":
        conda = shutil.which("micromamba") or "conda"
        packages = ["-c", "conda-forge", "cmdstan", "cmdstanpy"]
        steps, command = (
            [[conda, "create", "-y", "-q", "-p", home, *packages]],
            [conda, "run", "-p", home, "python"],
        )
    else:
        uv, command = find_uv(), [python]
        steps = [
            [uv, "venv", "-q", "--python", sys.executable, home],
            [uv, "pip", "install", "-q", "--python", python, *_FROM_PYPI[peer]],
        ]
    if not (done := home / "installed").exists():
        shutil.rmtree(home, ignore_errors=True)
        for step in steps:
            subprocess.run(step, check=True)
        done.touch()
    return command


def run(peer: str, jobs: dict[str, dict]) -> dict[str, dict]:
    """Have benchmarks/contenders/with_PEER.py do the jobs. Empty if it cannot be installed."""
    try:
        python = _python(peer)
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"{peer} could not be installed, and is not run: {error}", file=sys.stderr)
        return {}
    HOME.mkdir(parents=True, exist_ok=True)
    exchange = HOME / f"{peer}.json"  # It stays, with the last run's raw results.
    exchange.write_text(json.dumps(jobs, default=lambda array: np.asarray(array).tolist()))
    command = [*python, "-m", f"benchmarks.contenders.with_{peer}", exchange]
    subprocess.run(command, cwd=ROOT, env=os.environ | _ONE_THREAD, check=True)
    return json.loads(exchange.read_text())
