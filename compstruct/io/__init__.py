"""Files in, sequences and images out.

Errors are ValueErrors that give the cause and the remedy; the caller knows which input it asked for.
Only `pictures` and `colour` use Pillow, and they are imported when a picture first needs decoding.
"""
