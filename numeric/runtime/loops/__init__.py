"""From a formula to one hoisted, fused SIMD loop.

`layouts` says which loops a call's arguments need, `program` traces the formula inside them, `emit` writes
LLVM, and `native` makes that a task.
"""
