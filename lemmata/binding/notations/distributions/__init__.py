"""Named distributions, as machine learning writes them: p_theta(x | z), q(z), pi(a | s).

The letters in the brackets say which density is meant, and the givens say how each distribution factorises.
`operators` writes means and divergences with calls of densities, `calls` parses those, `signatures` tells
which variables they are about, `factors` and `spaces` gather what is given of them, and `restating` puts a
formula or a node of `nodes` in the place of each. Whatever does not fit is left to the other notations.
"""
