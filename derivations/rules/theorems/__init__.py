"""Rules that are classical theorems, taken on trust. A proof names each one that it cites."""
