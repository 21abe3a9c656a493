"""What several coders share: the checks on sequences, and the `Grammar` model."""
