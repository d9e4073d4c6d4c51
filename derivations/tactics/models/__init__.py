"""Models with named distributions: latent variables, chains and policies."""
