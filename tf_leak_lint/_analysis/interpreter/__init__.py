"""Python's semantics. What libraries do comes from a `Registry`: none is imported here."""
