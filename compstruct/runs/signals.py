"""Signals and the time limit may cut long work short, but never bookkeeping or saving."""

import os
import signal
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any, Self, TypeVar

_Result = TypeVar("_Result")

# SIGHUP comes when a terminal closes, SIGXCPU at a scheduler's CPU limit, and SIGBREAK is Windows's.
_STOPPING = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGXCPU", "SIGBREAK")
    if hasattr(signal, name)
]
_ALARM = getattr(signal, "SIGALRM", None)
_LONGEST_ALARM = 1e8  # seconds; some systems refuse more


class OutOfTime(BaseException):
    """Not an Exception, so that an objective's own error handling lets it through."""


class Interruptions:
    """Within this context a signal waits for the next `during`, or for the end.

    It then does what it would have done, but where that is to kill the process it raises SystemExit
    instead. Only the main thread gets signals, so on any other this does nothing.
    """

    def __init__(self) -> None:
        self._process = os.getpid()
        self._handlers: dict[int, Any] = {}
        self._waiting: list[int] = []
        self._open = self._timed = False
        self._raised: BaseException | None = None

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in _STOPPING:
                if signal.getsignal(number) not in (signal.SIG_IGN, None):  # None: set outside Python
                    self._handlers[number] = signal.signal(number, self._receive)
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)
        if not isinstance(error, KeyboardInterrupt | SystemExit):
            self._deliver()

    def during(self, work: Callable[[], _Result], seconds: float = float("inf")) -> _Result:
        """Do `work` open to signals, and raise OutOfTime if it outlasts `seconds`."""
        if seconds <= 0:
            raise OutOfTime
        self._raised = None
        try:
            self._set_alarm(seconds)
            self._deliver()
            result = work()
        finally:
            self._open = False
            self._clear_alarm()
        if self._raised is not None:  # swallowed on its way, as in a finalizer or a callback from C
            raise self._raised
        return result

    def _set_alarm(self, seconds: float) -> None:
        if (
            _ALARM is None
            or seconds > _LONGEST_ALARM
            or threading.current_thread() is not threading.main_thread()
        ):
            return
        if signal.getsignal(_ALARM) is signal.SIG_DFL:  # otherwise the program has its own use for it
            self._timed = True
            signal.signal(_ALARM, self._receive)
            signal.setitimer(signal.ITIMER_REAL, seconds)

    def _clear_alarm(self) -> None:
        if self._timed:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            self._timed = False
            self._waiting = [number for number in self._waiting if number != _ALARM]

    def _receive(self, number: int, frame: FrameType | None) -> None:
        if os.getpid() != self._process:  # a worker that the objective forked
            signal.signal(number, self._handlers.get(number, signal.SIG_DFL))
            signal.raise_signal(number)
            return
        self._waiting.append(number)
        if self._open:
            self._deliver()

    def _deliver(self) -> None:
        """Act on the signals that wait, and stay open unless one raises."""
        self._open = False
        try:
            while self._waiting:
                number = self._waiting.pop(0)
                if number == _ALARM:
                    raise OutOfTime
                if not callable(handler := self._handlers[number]):
                    raise SystemExit(128 + number)
                handler(number, None)
        except BaseException as error:
            self._raised = error
            raise
        self._open = True
