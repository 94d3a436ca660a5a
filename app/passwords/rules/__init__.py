"""Site rules in the `passwordrules` syntax, and pipelines conditioned on them."""
