"""What every reader promises when it refuses."""

import io
import json
import re
import traceback
from contextlib import redirect_stderr, redirect_stdout

from compstruct.cli import main


def attempt(call, *arguments, **options):
    """The result; or None after a ValueError in the package's own words, not those of a slip in Python."""
    try:
        return call(*arguments, **options)
    except ValueError as error:
        origin = error
        while (earlier := origin.__context__) and str(earlier) in str(error):
            if isinstance(origin := earlier, KeyError | RecursionError | json.JSONDecodeError):
                return None  # these do name the cause
        frame = traceback.extract_tb(origin.__traceback__)[-1]
        meant = "compstruct" in frame.filename and frame.line.startswith("raise")
        if not (meant or re.search("is damaged|is not valid JSON", str(error))):
            raise origin from None
        return None


def command(*arguments):
    """What the command printed; or None if it failed, with status 2 and a line for each failure."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        status = main(list(map(str, arguments)))
    if status == 0:
        return out.getvalue()
    assert status == 2, status
    assert err.getvalue().splitlines()[-1].startswith("compstruct: "), err.getvalue()
    return None
