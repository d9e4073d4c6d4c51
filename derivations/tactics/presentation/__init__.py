"""Choosing how a closed form is spelled. A rule checks each choice."""
