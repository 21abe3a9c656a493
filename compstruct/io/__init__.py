"""Files in, sequences out."""
