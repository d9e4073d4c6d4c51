"""The output of `python -m numeric.codegen`: the public functions, compiled from their derived formulas."""
