"""Which functions of `numeric` compute what each result derives."""

FUNCTIONS: dict[str, tuple[str, ...]] = {
    "normal-loglik": ("normal_logpdf",),
    "normal-mle-mean": ("normal_mle",),
    "normal-mle-variance": ("normal_mle",),
    "normal-variance-bias": ("normal_variance_bias",),
    "mvn-mle": ("mvn_mle",),
    "normal-density": ("normal_pdf", "normal_logpdf", "normal_cdf"),
    "normal-standardise": ("normal_cdf",),
    "bivariate-density": ("bivariate_normal_pdf",),
    "mvn-density": ("mvn_logpdf",),
    "beta-posterior": ("beta_posterior", "beta_logpdf", "binomial_logpmf"),
    "beta-sequential": ("beta_posterior",),
    "dirichlet-posterior": ("dirichlet_posterior", "dirichlet_logpdf", "multinomial_logpmf"),
    "markov-n-step": ("n_step_distribution",),
    "markov-stationary": ("stationary_distribution",),
    "markov-convergence": ("n_step_distribution", "stationary_distribution"),
    "gp-kernel": ("squared_exponential_kernel",),
    "gaussian-conditioning": ("gaussian_condition",),
    "gp-posterior": ("gp_predict",),
    "gp-zero-mean": ("gp_predict",),
    "self-information": ("entropy",),
    "entropy-bounds": ("entropy",),
    "conditional-entropy": ("conditional_entropy",),
    "entropy-chain-rule": ("entropy", "conditional_entropy"),
    "kl-nonnegative": ("kl_divergence",),
    "kl-normal": ("normal_entropy", "normal_kl"),
    "cross-entropy": ("cross_entropy",),
    "kl-forward-fit": ("forward_kl_fit",),
    "kl-reverse-fit": ("reverse_kl_fit",),
}


def import_line(result_id: str) -> str:
    names = FUNCTIONS.get(result_id)
    return f"from numeric import {', '.join(names)}" if names else ""
