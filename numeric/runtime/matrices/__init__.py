"""The inner loops of linear algebra."""
