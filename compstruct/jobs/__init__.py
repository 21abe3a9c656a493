"""What a command computes: records in, finished values out."""
