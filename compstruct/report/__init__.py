"""Results drawn for people. Nothing here computes one."""
