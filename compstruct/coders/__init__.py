"""One package per model class, and the registry of their names. No coder imports another."""
