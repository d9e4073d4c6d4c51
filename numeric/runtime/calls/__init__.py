"""From a Python call to compiled tasks and back, with no Python run in between.

The first call with some types, shapes and strides makes one of the `plans`, which `encoding` writes as
words. On each later call CPython enters `dispatch` straight from one of the `callables`, and `threads` shares
a long task out. Only `plans`, `callables` and `tracing` can be imported without Numba.
"""
