"""Each language's way from source code to symbols, and from a rule's symbols back to code."""
