"""Files in, sequences and images out.

Errors are ValueErrors that give the cause and the remedy; the caller knows which input it asked for.
They name options as the command line does, and `read` respells those for Python.
Only `pictures` and `colour` use Pillow, and they are imported when a picture first needs decoding.
"""
