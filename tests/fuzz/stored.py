"""Cases for the readers of values that the package stores."""

import gzip
import json
import zlib
from functools import cache

import numpy as np

import compstruct as cs
from compstruct.cli.options import TreeOptions
from compstruct.coders.grammar.decodable.coder import _library
from tests.fuzz.contract import attempt, command
from tests.fuzz.mutations import mutated_bytes, mutated_json

TEXT = "the cat sat; the cat sat on mats"
CUTS = [[0, 8, 20], [20, [24, 28, 32]]]


def _strict(text):
    """Its value, with NaN and Infinity refused, as by other programs."""
    return json.loads(text, parse_constant=lambda name: 1 / 0)


@cache
def _grammars():
    codes = np.frombuffer(TEXT.encode(), np.uint8)
    tokens = [("a", 1), None, "b", 2] * 6
    return [cs.fit(x).to_json() for x in (TEXT * 2, TEXT.encode() * 2, tokens, np.tile(codes, 2))]


def grammar(rng, folder):
    text = mutated_json(rng, rng.choice(_grammars()))
    if found := attempt(cs.Grammar.from_json, text):
        given, again = json.loads(text), _strict(found.to_json())
        for field in ("sequence", "alphabet", "residual", "model_bits"):
            assert again[field] == given[field] or abs(given[field]) > 2**53, f"misread {field}"
        assert [rule["body"] for rule in again["rules"]] == [rule["body"] for rule in given["rules"]], (
            "misread"
        )
        assert list(cs.Grammar.from_json(found.to_json()).expand()) == list(found.expand())
        repr(found), found.statistics, found.to_dot()


def cppn(rng, folder):
    nodes = [(0, "tanh", 0, 1), (1, "tanh", 0.5, 1), (2, "tanh", 0, 2), (3, "gauss", 0, 1)]
    original = cs.CPPN(nodes=nodes, connections=[(-1, 3, 1), (-2, 1, 0.5), (3, 0, -2), (3, 2, 1)])
    text = mutated_json(rng, original.to_json())
    (folder / "a.json").write_text(text, rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
    found = attempt(cs.CPPN.load, folder / "a.json")
    assert attempt(cs.CPPN.from_json, text) == found, "load and from_json differ"
    if found:
        assert cs.CPPN.from_json(json.dumps(_strict(found.to_json()))) == found
        repr(found)


@cache
def _objectives():
    square, strips = cs.BalancedTree(branching=3).tile((72, 72)), cs.ChainTree().tile((32, 32))
    objectives = [
        cs.Objective(offsets=[0, 3], coder=cs.GrammarCoder(), tree=cs.Tree.from_cuts(CUTS)).reseeded(1),
        cs.Objective("scale", width=16, weights=[1, 1, 2], tree=cs.BalancedTree(leaf=4)),
        cs.Objective("target", levels=[0, 0.5, 1], coder=cs.ContextCoder()),
        cs.Objective("accumulation", coder=cs.DecodableCoder(), tree=cs.ChainTree(leaf=8, budget=5)),
        cs.Objective(coder=cs.PatchCoder(), tree=square),
        cs.Objective(tree=strips).reseeded(2),
        cs.Objective(tree=cs.BalancedTree(leaf=4).tile((2**7, 2**7))),
    ]
    return [objective.to_json() for objective in objectives]


def objective(rng, folder):
    if found := attempt(cs.Objective.from_json, mutated_json(rng, rng.choice(_objectives()))):
        assert cs.Objective.from_json(json.dumps(_strict(found.to_json()))) == found
        if not isinstance(found.coder, cs.PatchCoder):
            scores = attempt(found, [TEXT])
            assert scores is None or np.isfinite(scores).all()


def tree(rng, folder):
    text = mutated_json(rng, json.dumps(rng.choice([CUTS, {"format_version": 1, "cuts": CUTS}])))
    (folder / "a.json").write_text(text, rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
    if found := attempt(TreeOptions(str(folder / "a.json")).chosen):
        assert cs.Tree.from_cuts(found.to_cuts()) == found
    if rng.random() < 0.03:
        out = command("measure", "--text", TEXT, "--tree", folder / "a.json")
        assert (out is not None) == (found is not None and found.shape == (len(TEXT),))


def decodable(rng, folder):
    """Damage is refused. With its checksum made good, it may be another message."""
    coder, alphabet = cs.DecodableCoder(), rng.choice([1, 2, 5, 300])
    motifs = [rng.choices(range(alphabet), k=rng.randint(1, 6)) for _ in range(3)]
    halves = [np.concatenate(rng.choices(motifs, k=rng.randint(1, 8))).astype(np.int32) for _ in range(2)]
    whole, *parts = coder.fit([np.concatenate(halves), *halves])
    if rng.random() < 0.5:
        data, decode = coder.encode(whole), lambda data: coder.decode(data).rules
        assert np.array_equal(coder.decode(data).expand(), np.concatenate(halves))
    else:
        data, decode = coder.encode_join(whole, parts), lambda data: coder.decode_join(data, parts)
    assert decode(data) == whole.rules
    damaged = mutated_bytes(rng, data)
    assert damaged == data or attempt(decode, damaged) is None, "misread"
    body = mutated_bytes(rng, data[:-4])
    given = b"" if data[1] == ord("G") else _library(parts).to_bytes()
    attempt(decode, body + zlib.crc32(body, zlib.crc32(given)).to_bytes(4, "little"))


@cache
def _history():
    model = cs.History([TEXT, TEXT[::-1], TEXT * 2, "on mats; " + TEXT])
    return gzip.decompress(model._to_bytes()).split(b"\n", 2)


def history(rng, folder):
    """Damage is refused. With its checksum made good, a file is refused or goes on as a history."""
    title, header, arrays = _history()
    whole = gzip.compress(b"\n".join([title, header, arrays]))
    (folder / "a.history").write_bytes(mutated_bytes(rng, whole))
    if (found := attempt(cs.History.load, folder / "a.history")) is not None:
        assert gzip.decompress(found._to_bytes()) == gzip.decompress(whole), "misread"
    if rng.random() < 0.5:
        header = mutated_json(rng, header.decode()).encode(errors="replace")
    else:
        values = np.frombuffer(arrays, "<i4").copy()
        values[rng.randrange(len(values))] = rng.choice([*rng.choices(values, k=4), -1, 0, 1, 2**31 - 1])
        arrays = values.tobytes()
    (folder / "a.history").write_bytes(gzip.compress(b"\n".join([title, header, arrays])))
    if (found := attempt(cs.History.load, folder / "a.history")) is not None:
        for _ in range(3):
            attempt(found.add, TEXT)


CASES = [history, grammar, cppn, objective, tree, decodable]
