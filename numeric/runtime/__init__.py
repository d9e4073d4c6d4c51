"""What generated code runs on. Nothing here imports SymPy.

A generated formula is plain Python over the names in `vocabulary`. `kernel` runs it on the numbers of
`arithmetic`, which builds a `graph`; `loops` turns that into machine code; and `calls` enters that code
from Python. `linalg` is what generated code calls for matrices, and `matrices` holds its inner loops.
"""
