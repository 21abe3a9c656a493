"""The measure itself (§3): trees, the coder protocol and profiles. It knows no particular coder."""
