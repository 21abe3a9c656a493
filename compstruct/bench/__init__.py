"""Comparing coders: the comparison, the definition's predictions, and the generated inputs that test them."""
