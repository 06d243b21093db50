"""What the user asked for: `[tool.tf-leak-lint]`, the flags, and the versions in use."""
