"""Textbook formulas in mpmath."""

from mpmath import mp, mpf


def xlog(weight, value):
    return weight * mp.log(value) if weight else mpf(0)


def normal(x, mu, sigma):
    return -(((x - mu) / sigma) ** 2) / 2 - mp.log(sigma * mp.sqrt(2 * mp.pi))


def bivariate(x, y, mu1, mu2, sigma1, sigma2, rho):
    conditional_mean = mu2 + rho * sigma2 * (x - mu1) / sigma1
    return mp.exp(normal(x, mu1, sigma1) + normal(y, conditional_mean, sigma2 * mp.sqrt(1 - rho**2)))


def dirichlet(x, alpha):
    return mp.loggamma(sum(alpha)) + sum(
        xlog(a - 1, v) - mp.loggamma(a) for v, a in zip(x, alpha, strict=True)
    )


def multinomial(m, p):
    return mp.loggamma(sum(m) + 1) + sum(xlog(c, v) - mp.loggamma(c + 1) for c, v in zip(m, p, strict=True))


def cross_entropy(p, q):
    return -sum(map(xlog, p, q))


def entropy(p):
    return cross_entropy(p, p)


def moments(x):
    mean = sum(x) / len(x)
    return mean, sum((v - mean) ** 2 for v in x) / len(x)


def mvn(x, mu, cov):
    lower = mp.cholesky(mp.matrix(cov), tol=0)
    scale = lower[0, 0]
    z = mp.lu_solve(lower / scale, mp.matrix(x) - mp.matrix(mu)) / scale
    return sum(normal(z[j], 0, 1) - mp.log(lower[j, j]) for j in range(len(x)))


def mvn_mle(x):
    mean = [sum(column) / len(x) for column in zip(*x, strict=True)]
    centred = mp.matrix([[v - m for v, m in zip(row, mean, strict=True)] for row in x])
    return mean, (centred.T * centred / len(x)).tolist()


def condition(mu, cov, observed, values):
    """By the precision matrix, unlike the code under test."""
    seen, precision = [int(j) for j in observed], mp.matrix(cov) ** -1
    rest = [j for j in range(len(mu)) if j not in seen]
    covariance = mp.matrix([[precision[i, j] for j in rest] for i in rest]) ** -1
    pull = mp.matrix(
        [sum(precision[i, j] * (v - mu[j]) for j, v in zip(seen, values, strict=True)) for i in rest]
    )
    return (mp.matrix([mu[i] for i in rest]) - covariance * pull).tolist(), covariance.tolist()


def gram(x1, x2, length):
    return [[mp.exp(-(((a - b) / length) ** 2) / 2) for b in x2] for a in x1]


def gp(x, y, test, length, noise):
    cross = mp.matrix(gram(test, x, length))
    gain = cross * (mp.matrix(gram(x, x, length)) + noise * mp.eye(len(x))) ** -1
    return (gain * mp.matrix(y)).tolist(), [1 - (gain * cross.T)[j, j] for j in range(len(test))]


def stationary(transition):
    """Of the chain with these steps between states, which stays put with what probability is left."""
    n = len(transition)
    flows = mp.matrix(transition).T
    for j in range(n):
        flows[j, j] = -sum(transition[j][:j] + transition[j][j + 1 :])
    flows[0, :] = mp.ones(1, n)
    return list(mp.lu_solve(flows, mp.unitvector(n, 1)))


def n_steps(initial, transition, n):
    law = mp.matrix([initial]) * mp.matrix(transition) ** int(n)
    return list(law / sum(law))


def mixture_moments(weights, means, sigmas):
    mean = mp.fdot(weights, means) / sum(weights)
    return mean, mp.fdot(weights, [s**2 + (m - mean) ** 2 for m, s in zip(means, sigmas, strict=True)]) / sum(
        weights
    )
