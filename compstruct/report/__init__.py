"""Formats finished values as text, JSON, CSV, figures and pages. Nothing here calls a coder."""
