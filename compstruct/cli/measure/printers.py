"""Each form of output, as it goes to the standard streams."""

from ...analysis.survey import Result, TrackResult
from ...report import bedgraph
from ...report.fields import result_fields
from ...report.measurement import coverage, heading, result_lines
from ...report.rows import Row, result_rows, table_lines
from ..output import note, output_encoding, say, say_json, say_tabbed


class Printer:
    """Takes the results one by one. A ValueError refuses that result alone."""

    def show(self, result: Result) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """Print what had to wait for the last result."""


class TextPrinter(Printer):
    def __init__(self) -> None:
        self._gap: tuple[str, ...] = ()

    def show(self, result: Result) -> None:
        say(*self._gap, *result_lines(result, encoding=output_encoding()))
        self._gap = ("",)


class JsonPrinter(Printer):
    def show(self, result: Result) -> None:
        say_json(result_fields(result))


class CsvPrinter(Printer):
    """The columns depend on the longest input, so rows wait. Windows are of one length, and need not."""

    def __init__(self) -> None:
        self._waiting: list[Row] = []
        self._started = False

    def show(self, result: Result) -> None:
        self._waiting += result_rows(result)
        if isinstance(result, TrackResult):
            note(f"{result.record.label}: {coverage(result)}")
            self.finish()

    def finish(self) -> None:
        rows, self._waiting = self._waiting, []
        say(*table_lines(rows, header=not self._started))
        self._started = True


class BedgraphPrinter(Printer):
    def __init__(self) -> None:
        self._chromosomes: set[str] = set()

    def show(self, result: Result) -> None:
        assert isinstance(result, TrackResult), "--bedgraph needs --window"
        name = bedgraph.chromosome(result)
        if name in self._chromosomes:
            raise ValueError(f"the track already has a chromosome {name}; rename one, or measure them apart")
        self._chromosomes.add(name)
        note(f"{heading(result.record)}; {coverage(result)}")
        say_tabbed(bedgraph.intervals(result))
