"""From files to formulas: a reader for each format, TeX's macros, and the settings. Nothing here judges."""
