"""The API described: the notation for answers, the OpenAPI schema made of it, and the reference page."""
