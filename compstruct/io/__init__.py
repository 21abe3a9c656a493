"""Files in, sequences and images out.

Errors are ValueErrors that give the cause and the remedy. The caller adds the file's name.
They spell options as the command line does, and `read` rewrites those as Python keywords.
"""
