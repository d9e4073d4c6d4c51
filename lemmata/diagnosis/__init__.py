"""Why a claim fails as read, and what its author may have meant. `verify` and `check` share it."""
