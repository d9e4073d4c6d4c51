"""The vector instructions that compiled code may use."""

import os

from llvmlite import binding


def _features() -> list[str]:
    """Numba is slow to import, so it is asked only if one of its settings could hide some."""
    settings = {"NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES", "NUMBA_ENABLE_AVX"}
    if settings & os.environ.keys() or os.path.exists(".numba_config.yaml"):
        from numba.core import codegen, config

        found = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
        return str(found).split(",")
    try:
        return str(binding.get_host_cpu_features().flatten()).split(",")
    except RuntimeError:  # LLVM cannot tell on some systems
        return []


FEATURES = _features()
AVX512 = "+avx512dq" in FEATURES
AVX2 = "+avx2" in FEATURES and not AVX512  # and nothing newer
LANES = 8 if AVX512 else 4
