"""The mathematics: terms, laws, the trusted rules, the tactics that search with them, and the catalogue."""
