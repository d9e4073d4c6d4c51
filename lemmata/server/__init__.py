"""The language server. Only `engine` knows how documents are read and checked."""
