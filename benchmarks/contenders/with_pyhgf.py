"""Paliwal et al.'s (2014) model 2 in pyhgf, compiled by JAX and fitted by SciPy."""

import copy

import jax
import jax.numpy as jnp
import numpy as np
from pyhgf.model import Network
from scipy import optimize

from benchmarks.contenders import per_call, serve, timed

PRIOR_MEAN, PRIOR_VARIANCE = np.array([-2.0, 0.0]), 16.0


def log_likelihood_for(inputs):
    """A function of omega, logit(theta / 0.1) and the responses, with the HGF Toolbox's updates."""
    network = Network(volatility_updates="standard", mean_field_updates=True)
    network.add_nodes(kind="binary-state").add_nodes(value_children=0, mean=0.0, precision=1.0)
    network.add_nodes(volatility_children=1, mean=1.0, precision=1.0)
    network.create_belief_propagation_fn()
    trials = (
        (inputs[:, None].astype(float),),
        (np.ones(len(inputs), int),),
        np.ones(len(inputs)),
        None,
    )

    def log_likelihood(linked, responses):
        start = copy.deepcopy(network.attributes)
        start[1]["tonic_volatility"] = linked[0]
        start[2]["tonic_volatility"] = jnp.log(0.1) + jax.nn.log_sigmoid(linked[1])
        path = jax.lax.scan(network.scan_fn, start, trials)[1]
        log_odds = (2 * path[0]["expected_mean"] - 1) * path[1]["expected_precision"]
        return jax.nn.log_sigmoid((2 * responses - 1) * log_odds).sum()

    return log_likelihood


def hgf_gradient(inputs, responses, linked):
    both = jax.jit(jax.value_and_grad(log_likelihood_for(inputs)))
    given = jax.device_put((linked, responses.astype(float)))
    return {
        "seconds": per_call(lambda: jax.block_until_ready(both(*given))),
        "value": both(*given)[0],
    }


def hgf_fit(inputs, responses, starts):
    log_likelihood = log_likelihood_for(inputs)

    def energy(linked, own):
        value = ((linked - PRIOR_MEAN) ** 2).sum() / (2 * PRIOR_VARIANCE) - log_likelihood(
            linked, own
        )
        return jnp.nan_to_num(value, nan=1e6)

    both, hessian = jax.jit(jax.value_and_grad(energy)), jax.jit(jax.hessian(energy))

    def evidence(own):
        own = jnp.asarray(own, float)

        def objective(linked):
            value, slope = both(linked, own)
            return float(value), np.nan_to_num(np.asarray(slope))

        ends = [optimize.minimize(objective, x, jac=True, method="L-BFGS-B") for x in starts]
        # After a step over the filter's edge, an end's `fun` is not the value at its `x`.
        lowest, best = min((objective(end.x)[0], tuple(end.x)) for end in ends)
        curvature = PRIOR_VARIANCE * np.asarray(hessian(np.array(best), own))
        return -lowest - np.linalg.slogdet(curvature)[1] / 2

    evidence(responses[0])
    seconds, values = timed(lambda: [evidence(own) for own in responses])
    return {"seconds": seconds, "value": values}


hgf_checked_fit = hgf_fit  # pyhgf has no such check.


if __name__ == "__main__":
    serve(globals(), "pyhgf", "jax")
