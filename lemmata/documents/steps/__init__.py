"""Deciding one relation: the cases in which it may be meant, the search for a slip, and the policy."""
