"""TeX as a language: what its definitions mean, and what common packages define."""
