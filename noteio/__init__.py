"""The tag schema, the types that every other package shares, and one module a file format."""
