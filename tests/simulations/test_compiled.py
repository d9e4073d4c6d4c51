"""The compiled functions take the place of the derived formulas, against the same simulations."""

import numpy as np
import pytest

import numeric as n
from derivations.laws import Beta, Dirichlet, MultivariateNormal
from derivations.results import CATALOGUE
from numeric.evidence.experiments import EXPERIMENTS
from numeric.evidence.experiments.formulas import Formulas
from numeric.evidence.experiments.lab import Lab
from numeric.evidence.experiments.models import two_states
from reports.functions import FUNCTIONS
from tests.simulations.harness import assert_agreement, reported


def predicted(x, y, m, ell, sigma, noisy=False, **prior):
    mean, variance = n.gp_predict(x, y - m, [0.0], ell, sigma**2, noisy=noisy)
    return prior["m_*"] + mean.item(), variance.item()


def joint(a, M):
    return a[:, None] * M


def updated(alpha, beta, k_1, N_1, k_2, N_2, **_):
    return n.beta_posterior(*n.beta_posterior(alpha, beta, k_1, N_1), k_2, N_2)


def on_one_mode(mu_2, sigma_2, **_):
    mean, variance = n.reverse_kl_fit([0.5, 0.5], [-mu_2, mu_2], [sigma_2, sigma_2])
    return abs(mean), variance**0.5


LOG_DENSITIES = {Beta: "beta_logpdf", Dirichlet: "dirichlet_logpdf", MultivariateNormal: "mvn_logpdf"}
COMPILED = {
    "normal-density": {
        "precision": lambda x, mu, sigma, **_: n.normal_pdf(x, mu, sigma),
        "standard": lambda z, **_: np.exp(n.normal_logpdf(z, 0, 1)),
        "cdf": lambda t, mu, sigma: n.normal_cdf(t, mu, sigma),
    },
    "normal-loglik": {"loglik": lambda x, mu, sigma, **_: n.normal_logpdf(x, mu, sigma).sum()},
    "normal-mle-mean": {"mean": lambda x, **_: n.normal_mle(x)[0]},
    "normal-mle-variance": {"variance": lambda x, **_: n.normal_mle(x)[1]},
    "normal-variance-bias": {
        "variance": lambda N, sigma, **_: sigma**2 + n.normal_variance_bias(N, sigma**2)
    },
    "bivariate-density": {
        "density": lambda x, y, mu_1, mu_2, sigma_1, sigma_2, rho: n.bivariate_normal_pdf(
            x, y, mu_1, mu_2, sigma_1, sigma_2, rho
        )
    },
    "mvn-density": {},
    "gaussian-conditioning": {
        "law": lambda mu, Sigma, x_2, **_: n.gaussian_condition(mu, Sigma, list(range(1, len(mu))), x_2)
    },
    "mvn-mle": {"mean": lambda x, **_: n.mvn_mle(x)[0], "covariance": lambda x, **_: n.mvn_mle(x)[1]},
    "beta-posterior": {"law": lambda alpha, beta, k, N: n.beta_posterior(alpha, beta, k, N)},
    "beta-sequential": {"in turn": updated},
    "dirichlet-posterior": {"law": lambda alpha, m, **_: [n.dirichlet_posterior(alpha, m)]},
    "markov-n-step": {"law": lambda v, M, **at: n.n_step_distribution(v, M, at["n"])},
    "markov-stationary": {"law": lambda a, b: n.stationary_distribution(two_states(a, b))},
    "gp-kernel": {"kernel": lambda x, xprime, ell: n.squared_exponential_kernel([x], [xprime], ell).item()},
    "gp-posterior": {"function": predicted, "observation": lambda **at: predicted(noisy=True, **at)},
    "gp-zero-mean": {"mean": lambda **at: predicted(**at)[0]},
    "self-information": {
        "entropy": lambda p, **_: n.entropy(p),
        "bit": lambda **_: n.entropy([0.5, 0.5, 0, 0], base=2),
    },
    "conditional-entropy": {"table": lambda a, M, **_: n.conditional_entropy(joint(a, M))},
    "kl-nonnegative": {"divergence": lambda p, q, **_: n.kl_divergence(p, q)},
    "kl-normal": {
        "entropy": lambda sigma, **_: n.normal_entropy(sigma),
        "divergence": lambda mu_1, sigma_1, mu_2, sigma_2: n.normal_kl(mu_1, sigma_1, mu_2, sigma_2),
    },
    "cross-entropy": {"cross-entropy": lambda p, q, **_: n.cross_entropy(p, q)},
    "kl-forward-fit": {
        "mean": lambda w, m, s, **_: n.forward_kl_fit(w, m, s)[0],
        "variance": lambda w, m, s, **_: n.forward_kl_fit(w, m, s)[1],
    },
    "kl-reverse-fit": {"one mode": on_one_mode},
}


class Compiled(Formulas):
    def __call__(self, part, /, **values):
        if function := COMPILED[self.result.id].get(part):
            return function(**{**self.setting, **values})
        return super().__call__(part, **values)

    def density(self, law, at, /, **values):
        parts = [part for part in COMPILED[self.result.id] if self.term(part) == law]
        parameters = self(parts[0], **values) if parts else self.of(law, **values)
        return np.exp(getattr(n, LOG_DENSITIES[type(law)])(at, *parameters))


def compiled_rows(id):
    return EXPERIMENTS[id].run(Compiled(CATALOGUE[id], EXPERIMENTS[id].setting))


def mass_rows():
    lab = Lab("masses", {})
    good = lab.rng.binomial(7, 0.3, lab.draws)
    yield lab.row("binomial", np.exp(n.binomial_logpmf(2, 7, 0.3)), lab.chance(good == 2))
    shares, counts = [0.5, 0.3, 0.2], [3, 0, 2]
    matches = (lab.rng.multinomial(5, shares, lab.draws) == counts).all(axis=1)
    yield lab.row("multinomial", np.exp(n.multinomial_logpmf(counts, shares)), lab.chance(matches))


@pytest.mark.parametrize("id", COMPILED)
def test_the_compiled_functions_agree(id):
    rows = compiled_rows(id)
    assert_agreement(rows)
    assert [row.simulated for row in rows] == [row.simulated for row in reported(id)]


def test_the_mass_functions_agree():
    assert_agreement(list(mass_rows()))


def spoiled(value):
    return tuple(map(spoiled, value)) if isinstance(value, tuple) else 2 * value + 0.3


@pytest.mark.parametrize("name", sorted({name for names in FUNCTIONS.values() for name in names}))
def test_a_wrong_function_is_caught(name, monkeypatch):
    """So every function that the report names is really compared."""
    right = getattr(n, name)
    monkeypatch.setattr(n, name, lambda *args, **options: spoiled(right(*args, **options)))
    users = (id for id in COMPILED if name in FUNCTIONS[id])
    rows = mass_rows() if name.endswith("pmf") else compiled_rows(next(users))
    assert not all(row.agrees for row in rows)
