"""Turn the arguments of ``measure`` into readers, a survey and a printer."""

from itertools import chain

import typer

from ...analysis.survey import DEFAULT_JOINS, DEFAULT_RULES, Result, SequenceResult, Survey
from ...api.repeats import Repeats
from ...cluster import connected
from ...coders.grammar import GrammarCoder
from ...coders.patch import PatchCoder
from ...io.folders import list_files
from ...io.images import DEFAULT_INTENSITIES, DEFAULT_SIZE, Quantizer
from ...io.inputs import read_files, read_literals
from ...io.sequences import ReadOptions
from ...io.targets import check_target
from ...report.grammars import is_graph, write_grammar
from ..options import AsJson, Cluster, Workers
from ..output import BAD_INPUT, complain
from . import flags
from .batch import only_one, quietly, run_batch
from .printers import BedgraphPrinter, CsvPrinter, JsonPrinter, TextPrinter
from .usage import check_together, idle_options, typed_options


def measure(
    context: typer.Context,
    files: flags.Files = None,
    literals: flags.Literals = None,
    unit: flags.Unit = None,
    language: flags.Language = None,
    format: flags.Format = None,
    encoding: flags.Encoding = None,
    column: flags.Column = None,
    bins: flags.Bins = None,
    missing: flags.Missing = None,
    decimal: flags.Decimal = None,
    delimiter: flags.Delimiter = None,
    header: flags.Header = None,
    skip: flags.Skip = None,
    exact: flags.Exact = False,
    explain: flags.Explain = False,
    top: flags.Top = DEFAULT_JOINS,
    rules: flags.Rules = None,
    grammar: flags.GrammarFile = None,
    null: flags.Null = None,
    kmer: flags.Kmer = 1,
    window: flags.Window = None,
    step: flags.Step = None,
    size: flags.Size = DEFAULT_SIZE,
    intensities: flags.Intensities = DEFAULT_INTENSITIES,
    repeats: flags.Repeats = 1,
    seed: flags.Seed = 0,
    device: flags.Device = "auto",
    as_json: AsJson = False,
    as_csv: flags.AsCsv = False,
    as_bedgraph: flags.AsBedgraph = False,
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Measure the compositional structure of text, code, FASTA, table columns, numbers and images.

    A sequence is cut into halves again and again, and an image into quadrants. A level's value is the
    structure, in bits per symbol or pixel, that appears when its parts are joined; the score is
    a power mean of the levels.
    """
    # These refuse bad options once, not for every input.
    typed = typed_options(context)
    check_together(typed, graph=grammar is not None and is_graph(grammar))
    quantizer = Quantizer(size=size, intensities=intensities)
    options = ReadOptions(
        unit=unit, language=language, format=format, encoding=encoding, column=column, bins=bins,
        missing=missing, decimal=decimal, delimiter=delimiter, header=header, skip=skip,
    )  # fmt: skip
    survey = Survey(
        coder=GrammarCoder(exact=exact),
        images=Repeats(PatchCoder(intensities=intensities, seed=seed, device=device), repeats),
        explain=explain, top=top, rules=DEFAULT_RULES if rules is None else rules,
        grammar=grammar is not None, null=null, kmer=kmer, seed=seed,
        window=window, step=step, workers=workers, progress=True,
    )  # fmt: skip
    if not files and not literals:
        raise ValueError("nothing to measure; name a file, - for standard input, or --text TEXT")

    listed = list_files(files or ())
    inputs = quietly(chain(read_files(listed, options, quantizer), read_literals(literals or (), options)))
    if grammar is not None:
        check_target(grammar, [file for file in listed if isinstance(file, str)])
        inputs = only_one(inputs)

    def save(result: Result) -> None:
        if grammar is not None and isinstance(result, SequenceResult) and result.grammar is not None:
            write_grammar(result.grammar, grammar, rules=rules)

    printer = (
        JsonPrinter if as_json else CsvPrinter if as_csv else BedgraphPrinter if as_bedgraph else TextPrinter
    )
    with connected(cluster) as pool:
        formats = run_batch(survey, inputs, printer(), save, pool)
    if formats is None:
        raise typer.Exit(BAD_INPUT)
    for remark in idle_options(typed, formats):
        complain(remark)
