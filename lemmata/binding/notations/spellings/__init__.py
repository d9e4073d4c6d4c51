"""Names and symbols that stand for something longer."""
