"""What generated code runs on. Nothing here imports SymPy.

A generated formula is plain Python over the names in `vocabulary`. `kernel` traces it into a
`graph` twice over: in `fast` arithmetic, doubles with a running error bound, and, for the points
at which that bound is too large, in `wide` arithmetic. `emit` turns a graph into one SIMD loop
inside a Numba function.
"""
