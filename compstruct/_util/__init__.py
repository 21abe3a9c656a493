"""Plumbing with nothing of the paper in it: checks, errors, threads, progress, units and files."""
