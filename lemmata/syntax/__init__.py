"""From text to a syntax tree. Nothing here needs SymPy, or knows what a name stands for."""
