"""One package per model class. None imports another."""
