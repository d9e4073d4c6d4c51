"""Ways of stating a law, and what a law or a value says of other variables."""
