"""Turn the arguments of ``measure`` into readers, a survey and a printer."""

import typer

from ...analysis.pieces import Pieces
from ...analysis.survey import DEFAULT_JOINS, DEFAULT_RULES, Result, SequenceResult, Survey
from ...api.measure import AnyTree
from ...api.repeats import Repeats
from ...cluster import connected
from ...core.tree import Tree
from ...io.folders import list_files
from ...io.images import DEFAULT_INTENSITIES, DEFAULT_SIZE, Quantizer
from ...io.sequences import ReadOptions
from ...io.targets import check_target
from ...report.grammars import is_graph, write_grammar
from ..coder_option import CoderName, Exact, intensities_of
from ..groups import grouping
from ..numbers import offsets_in
from ..options import AsJson, Cluster, Workers
from ..output import BAD_INPUT, complain, note
from ..reading import Files, Literals, read_inputs, read_options
from ..trees import TreeOptions
from . import flags
from .batch import only_one, run_batch
from .coders import chosen_coders
from .printers import BedgraphPrinter, CsvPrinter, JsonPrinter, TextPrinter
from .usage import check_together, idle_options, typed_options


@grouping(reading=read_options, trees=TreeOptions)
def measure(
    context: typer.Context,
    files: Files = None,
    literals: Literals = None,
    *,
    reading: ReadOptions,
    coder_name: CoderName = None,
    exact: Exact = False,
    trees: TreeOptions,
    cut_before: flags.CutBefore = None,
    explain: flags.Explain = False,
    top: flags.Top = DEFAULT_JOINS,
    rules: flags.Rules = None,
    grammar: flags.GrammarFile = None,
    null: flags.Null = None,
    kmer: flags.Kmer = 1,
    robustness: flags.Robustness = False,
    offsets: flags.Offsets = None,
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
    report: flags.Report = None,
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Measure the compositional structure of text, code, FASTA, table columns, numbers and images.

    By default a sequence is cut into halves again and again, and an image into quadrants. A level's
    value is the structure, in bits per symbol or pixel, that appears when its parts are joined; the score
    is a power mean of the levels.
    """
    # These refuse bad options once, not for every input.
    typed = typed_options(context)
    check_together(typed, graph=grammar is not None and is_graph(grammar))
    coders = chosen_coders(coder_name, typed, exact=exact, intensities=intensities, seed=seed, device=device)
    quantizer = Quantizer(size=size, intensities=intensities_of(coders.images, intensities))
    survey = Survey(
        coder=coders.sequences, tree=_tree(trees, cut_before),
        images=Repeats(coders.images, repeats), robustness=robustness, offsets=offsets_in(offsets),
        explain=explain, top=top, rules=DEFAULT_RULES if rules is None else rules,
        grammar=grammar is not None, null=null, kmer=kmer, seed=seed,
        window=window, step=step, workers=workers, progress=True,
    )  # fmt: skip
    if not files and not literals:
        raise ValueError("nothing to measure; name a file, - for standard input, or --text TEXT")

    listed = list_files(files or ())
    inputs = read_inputs(listed, literals, reading, quantizer)
    sources, page = [file for file in listed if isinstance(file, str)], None
    if report is not None:
        from ...report.page import MeasurementPage  # only if wanted: it adds a quarter to the start-up

        page = MeasurementPage(report, sources, survey, quantizer.intensities)
    if grammar is not None:
        check_target(grammar, sources)
        inputs = only_one(inputs)

    def save(result: Result) -> None:
        if grammar is not None and isinstance(result, SequenceResult) and result.grammar is not None:
            write_grammar(result.grammar, grammar, rules=rules)

    printer = (
        JsonPrinter if as_json else CsvPrinter if as_csv else BedgraphPrinter if as_bedgraph else TextPrinter
    )
    with connected(cluster) as pool:
        formats = run_batch(survey, inputs, printer(), save, page.add if page else lambda _: None, pool)
    if page is not None and page.write():
        note(f"The page is {report}")
    if formats is None:
        raise typer.Exit(BAD_INPUT)
    for remark in idle_options(typed, formats):
        complain(remark)


def _tree(trees: TreeOptions, cut_before: str | None) -> AnyTree | Pieces:
    tree = trees.chosen()
    if cut_before is None:
        return tree
    if isinstance(tree, Tree):
        raise ValueError("--cut-before and a --tree of explicit cuts do not go together; leave one out")
    return Pieces(cut_before, tree)
