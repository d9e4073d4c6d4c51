"""Three kinds of traced `number`. Each computes again the points that the one before it doubts.

`fast` is doubles with a running error bound, `paired` the same with two doubles to a number, and `wide`
two doubles and an exponent that cannot overflow. What that doubts goes to `precise`, which is not traced.
"""
