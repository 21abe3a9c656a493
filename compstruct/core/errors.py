"""What the command line must recognise without loading the code that raises it."""


class ClusterError(ConnectionError):
    """The executor, not the work, has failed."""


class TooLittleTimeError(TimeoutError):
    """The time limit came before the first generation was scored, so there is no result to return."""


class RunWarning(UserWarning):
    """The run goes on, but not quite as it would have."""
