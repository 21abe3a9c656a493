"""A sequence as a tune: a note for each symbol, so that a repeat is a phrase heard again."""

import io
import os
import wave

import numpy as np

from .._util.checks import Codes, Indices, positive
from .._util.files import write_output
from ..core.objects import Alphabet, Object, as_object, encode_sequence

_PENTATONIC = np.array([0, 2, 4, 7, 9])  # semitones; any two of these sound well together
_NOTES = 20  # four octaves
_MIDDLE_HERTZ = 523.25  # the C in the middle of those
_LONGEST_SECONDS = 3600


def write_tune(x: object, path: str | os.PathLike[str], *, tempo: float = 6) -> None:
    """Write a sequence as a WAV file, with `tempo` symbols a second on a pentatonic scale.

    Up to 20 different symbols each have a note, rising in their order of sorting, or of appearance if they
    cannot be sorted. More than 20 share the notes, with the 20 commonest all different.
    """
    write_output(path, tune(as_object(x), tempo=tempo))


def tune(x: Object, *, tempo: float = 6, rate: int = 22_050) -> bytes:
    """16-bit mono, at `rate` samples a second."""
    codes, tempo = encode_sequence(x, None, "write_tune"), positive("tempo", tempo)
    if not len(codes):
        raise ValueError("an empty sequence has no tune; give at least one symbol")
    if not 0.5 <= tempo <= 100:
        raise ValueError(f"tempo is {tempo:g}; give from 0.5 to 100 symbols a second")
    if len(codes) > tempo * _LONGEST_SECONDS:
        raise ValueError(
            f"{len(codes):,} symbols would play for over an hour; "
            f"pass a slice, such as x[:{int(tempo * 60)}] for a minute, or a higher tempo"
        )
    octaves, steps = np.divmod(np.arange(_NOTES) - _NOTES // 2, len(_PENTATONIC))
    hertz = _MIDDLE_HERTZ * 2 ** (octaves + _PENTATONIC[steps] / 12)
    seconds = np.arange(round(rate / tempo)) / rate
    phases = 2 * np.pi * hertz[:, None] * seconds
    # Plucked: it rises in 5 ms and ends in silence, so that notes meet without a click.
    loudness = np.minimum(seconds / 0.005, 1) * np.linspace(1, 0, len(seconds)) ** 1.5
    sounds = np.rint(18_000 * loudness * (np.sin(phases) + 0.3 * np.sin(2 * phases))).astype(np.int16)

    file = io.BytesIO()
    with wave.open(file, "wb") as output:
        output.setparams((1, 2, rate, 0, "NONE", ""))
        output.writeframes(sounds[_notes(x, codes)[codes]].tobytes())
    return file.getvalue()


def _notes(x: Object, codes: Codes) -> Indices:
    """The note of each code. A small alphabet lies around the middle of the range."""
    symbols = Alphabet.of(x, codes).tokens()
    if len(symbols) > _NOTES:
        return np.argsort(np.argsort(-np.bincount(codes), kind="stable")) % _NOTES
    try:
        order = sorted(range(len(symbols)), key=symbols.__getitem__)  # type: ignore[arg-type]
    except TypeError:
        order = list(range(len(symbols)))
    return np.argsort(order) + (_NOTES - len(symbols)) // 2
