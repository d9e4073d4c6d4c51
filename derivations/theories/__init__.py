"""Trusted knowledge of one subject each. A proof that does not touch a subject does not rest on it."""
