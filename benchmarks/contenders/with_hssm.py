"""RLDDM8 and the Wiener density in HSSM, and the simulator of ssm-simulators."""

import hssm
import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
import pytensor
import pytensor.tensor as pt
from hssm.likelihoods.analytical import logp_ddm
from hssm.utils import annotate_function
from numpyro.infer.hmc import hmc
from pymc.sampling.jax import get_jaxified_graph, get_jaxified_logp
from ssms.basic_simulators import simulator

from benchmarks.contenders import per_call, serve, timed

NAMES = ["threshold", "threshold_exp", "ndt", "ndt_exp", "drift_scale", "rate_pos", "rate_neg"]
FIELDS, MOST_PAIRS = ["pair", "feedback", "log_trial"], 3


def density_graph():
    """HSSM's `a` is half the threshold, and its responses are -1 and 1."""
    inputs = drift, threshold, ndt, rt, response = pt.dvectors("v", "a", "t", "rt", "response")
    data = pt.stack([rt, response], axis=1)
    return inputs, logp_ddm(data, drift, threshold / 2, 0.5, ndt, k_terms=7)


def register():
    inputs, log_p = density_graph()
    in_jax = get_jaxified_graph(list(inputs), [log_p])

    @annotate_function(inputs=["v", "a", "t", "rt", "response"], outputs=["logp"])
    def choice_rule(columns):
        return in_jax(*columns.T)[0]

    @annotate_function(inputs=[*NAMES, "response", *FIELDS], outputs=["v", "a", "t"])
    def learn(columns):
        a, a_exp, t, t_exp, scale, up, down = columns[0, :7]
        response, pair, reward, log_trial = columns[:, 7:].T
        rate = jnp.where(reward > 0, jax.scipy.special.ndtr(up), jax.scipy.special.ndtr(down))
        shown = jax.nn.one_hot(pair.astype(int), MOST_PAIRS)
        chosen = shown[:, :, None] * jax.nn.one_hot((response > 0).astype(int), 2)[:, None]

        def step(values, trial):
            return values + trial[0] * (trial[1] - values), values

        start = jnp.full((MOST_PAIRS, 2), 0.5)
        _, values = jax.lax.scan(step, start, (chosen * rate[:, None, None], reward))
        drift = scale * ((values[..., 1] - values[..., 0]) * shown).sum(axis=1)
        return drift, a * jnp.exp(a_exp * log_trial), t * jnp.exp(t_exp * log_trial)

    hssm.rl.register_ssm("ddm7", choice_rule, ["v", "a", "t"], {}, [0.0, 1.8, 0.1])
    bounds, defaults = dict.fromkeys(NAMES, (-np.inf, np.inf)), [1.8, 0, 0.1, 0, 3, 0, 0]
    rules = dict.fromkeys("vat", learn)
    hssm.rl.register_rlssm_model("rlddm8", "ddm7", rules, NAMES, bounds, defaults, FIELDS, [-1, 1])


def posterior(start, variances, low, high, subject, trial, pair, choice, reward, rt):
    """The energy of HSSM's PyMC model, a first point and metric, and the way to natural units."""

    def flat(k):
        return {"name": "Uniform", "lower": low[k], "upper": high[k]}

    table = {"participant_id": subject, "rt": rt, "response": 2 * choice - 1, "pair": pair}
    table = pd.DataFrame(table).assign(feedback=reward, log_trial=np.log(trial))
    include = [
        {
            "name": name,
            "formula": f"{name} ~ 1 + (1|participant_id)",
            "link": "identity",
            "prior": {
                "Intercept": flat(k),
                "1|participant_id": {"name": "Normal", "mu": 0, "sigma": flat(7 + k)},
            },
        }
        for k, name in enumerate(NAMES)
    ]
    model = hssm.RLSSM(table, "rlddm8", include=include, p_outlier=None, prior_settings=None)
    model = model.pymc_model
    each = [f"{name}_1|participant_id" for name in NAMES]
    group = [f"{name}_Intercept" for name in NAMES] + [f"{name}_sigma" for name in each]
    first = model.initial_point()
    for k, name in enumerate(group):
        first[f"{name}_interval__"] = np.log((start[k] - low[k]) / (high[k] - start[k]))
    values = model.replace_rvs_by_values([model[name] for name in (*group, *each)])
    people = [mean + own for mean, own in zip(values[:7], values[14:], strict=True)]
    natural = get_jaxified_graph(
        model.value_vars, [pt.concatenate([pt.stack(values[:14]), *people])]
    )
    point = [jnp.asarray(first[variable.name]) for variable in model.value_vars]
    known = {f"{name}_interval__": variances[k] for k, name in enumerate(group)}
    metric = [
        np.full(first[v.name].size, known.get(v.name, variances[14])) for v in model.value_vars
    ]
    return get_jaxified_logp(model, negative_logp=False), point, np.concatenate(metric), natural


def fit(seed, tune, draws, **data):
    """NumPyro's NUTS, which HSSM calls for this model, compiled before the clock starts."""
    energy, point, metric, natural = posterior(**data)
    initialise, advance = hmc(energy, algo="NUTS")

    def step(state, _):
        state = advance(state)
        return state, (natural(*state.z)[0], state.diverging, state.num_steps)

    def chain(key):
        state = initialise(point, tune, inverse_mass_matrix=jnp.asarray(metric), rng_key=key)
        return jax.lax.scan(step, state, length=tune + draws)[1]

    keys = jax.random.split(jax.random.PRNGKey(seed))
    compiled = jax.jit(chain).lower(keys[0]).compile()
    seconds, chains = timed(lambda: jax.block_until_ready([compiled(key) for key in keys]))
    values, diverging, steps = map(np.array, zip(*chains, strict=True))
    return {
        "seconds": seconds,
        "warm_up_share": steps[:, :tune].sum() / steps.sum(),
        "draws": values[:, tune:],
        "divergences": diverging[:, tune:].sum(),
    }


def gradient(**data):
    if np.ptp(np.bincount(data["subject"])):
        return {"refused": "needs equal numbers of trials"}
    energy, point, _, _ = posterior(**data)
    both = jax.jit(jax.value_and_grad(energy))
    return {"seconds": per_call(lambda: jax.block_until_ready(both(point)))}


def density(rt, choice, drift, threshold, ndt):
    """The faster of PyTensor's JAX and numba back ends."""
    inputs, log_p = density_graph()
    outputs = [log_p, *pt.grad(log_p.sum(), inputs[:3])]
    given = drift, threshold, ndt, rt, 2.0 * choice - 1
    in_numba = pytensor.function(inputs, outputs, mode="NUMBA")
    in_jax, on_device = jax.jit(get_jaxified_graph(list(inputs), outputs)), jax.device_put(given)
    ways = lambda: in_numba(*given), lambda: jax.block_until_ready(in_jax(*on_device))
    return {"seconds": min(map(per_call, ways)), "value": in_numba(*given)[0]}


def sample(drift, threshold, ndt, size):
    def draw():
        return simulator.simulator([drift, threshold / 2, 0.5, ndt], "ddm", size, random_state=0)

    return {"seconds": per_call(draw), "value": draw()["rts"].mean(dtype=float)}


if __name__ == "__main__":
    hssm.set_floatX("float64")
    register()
    serve(globals(), "hssm", "numpyro", "ssm-simulators")
