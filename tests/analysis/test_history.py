import gzip
import json
import multiprocessing
import pickle
import signal
import threading
import tracemalloc
from itertools import chain, permutations
from pathlib import Path
from random import Random

import numpy as np
import pytest

import compstruct as cs
from compstruct.testing import check_coder
from tests.coders.grammar import texts

GROWTH = cs.GrowthCoder()
STORED = Path(__file__).with_name("format-1.history")
LETTERS = "abcdefghijklmnopqrstuvwxyz "


def pages(count, seed=0, size=400):
    """Words of one made-up language, by Zipf's law."""
    words = ["".join(Random(i).choices(LETTERS[:-1], k=2 + i % 7)) for i in range(400)]
    rng, weights = Random(seed), [1 / rank for rank in range(1, 401)]
    return [" ".join(rng.choices(words, weights, k=size // 2))[:size] for _ in range(count)]


def noise(rng, size=400):
    return "".join(rng.choices(LETTERS, k=size))


def edited(rng, text, rate):
    def edit(symbol):
        return rng.choice([[], [rng.choice(text)], [symbol, rng.choice(text)]])

    symbols = [s for symbol in text for s in (edit(symbol) if rng.random() < rate else [symbol])]
    return "".join(symbols) if isinstance(text, str) else symbols


def saved(history, path):
    history.save(path)
    return path.read_bytes()


@pytest.fixture
def history():
    return cs.History(pages(12))


def test_an_item_of_unseen_symbols_adds_nothing_and_noise_little(history):
    foreign = [page.translate({ord(c): ord(c) + 1000 for c in LETTERS}) for page in pages(12)]
    assert history.gains(foreign).tolist() == [0] * 12
    assert (
        history.gains([noise(Random(i)) for i in range(20)]).mean()
        < 0.05 * history.gains(pages(20, 1)).mean()
    )
    assert history.add(foreign[0]) == 0 < history.add(foreign[1])


@pytest.mark.parametrize("seed", range(5))
def test_a_phrase_of_known_motifs_that_was_seen_once_wins(seed):
    rng = Random(seed)
    words = texts.library(rng, 6, 6, 6, symbols=26)
    phrase = list(chain(*rng.sample(words, 6)))

    def lesson(rounds):
        drawn = [word for _ in range(rounds) for word in rng.sample(words, 6)]
        return [symbol for word in drawn for symbol in word + texts.uniform(rng, 2, 26)]

    candidates = [texts.uniform(rng, 48, 26), lesson(1), phrase + texts.uniform(rng, 12, 26)]
    assert cs.next_item([lesson(4), lesson(4), phrase], candidates, coder=GROWTH).index == 2


def test_gains_change_nothing_and_depend_on_no_batch_or_thread(history, tmp_path):
    candidates = [*pages(15, 1), "é" + pages(1)[0], "ü", pages(12)[3]]
    together = history.gains(candidates, workers=3)
    before = saved(history, tmp_path / "h")
    assert together.dtype == np.float64
    assert together.tolist() == [history.gains([x], workers=1)[0] for x in candidates]
    assert together.tolist() == history.gains(candidates[::-1], workers=1)[::-1].tolist()
    assert history.gains([]).shape == history.copy_shares([]).shape == (0,)
    assert saved(history, tmp_path / "h") == before


def test_threads_may_share_a_history(history):
    threads = [threading.Thread(target=lambda x=x: (history.gains([x]), history.add(x))) for x in pages(6, 1)]
    for action in threading.Thread.start, threading.Thread.join:
        for thread in threads:
            action(thread)
    assert (len(history), history.size) == (18, 18 * 400)


def test_add_gives_the_bits_that_were_foreseen_and_the_rules(history):
    [page] = pages(1, 1)
    foreseen, gain = history.gains([page])[0], history.add(page)
    assert gain == foreseen == sum(rule.bits for rule in gain.rules) > 0
    for rule in gain.rules:
        assert page[rule.start :].startswith(rule.text)
        assert any(rule.text in earlier for earlier in pages(12))
    assert repr(history) == "History of 13 items, 5,200 symbols"
    assert pickle.loads(pickle.dumps(gain)).rules == gain.rules


FORMS = {
    "bytes": str.encode,
    "ids": lambda page: np.array([2**63 + ord(c) for c in page], np.uint64),
    "negative ids": lambda page: [-ord(c) for c in page],
    "words": lambda page: [c * 3 for c in page],
    "tuples": lambda page: [(c.encode(), None, np.int8(1)) for c in page],
    "surrogates": lambda page: "".join(chr(0xD800 + ord(c)) for c in page),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_any_symbols_give_the_same_bits_and_survive_a_file(form, tmp_path):
    cs.History(map(form, pages(4))).save(tmp_path / "h")
    found = cs.History.load(tmp_path / "h").gains(map(form, pages(3, 1)))
    assert found.tolist() == cs.History(pages(4)).gains(pages(3, 1)).tolist()


def test_a_history_that_is_saved_after_each_item_goes_on_as_if_never_stopped(tmp_path):
    items, straight = [*pages(24, size=200), *pages(3, size=200)], cs.History()
    straight.save(tmp_path / "h")
    for item in items:
        loaded = cs.History.load(tmp_path / "h")
        assert loaded.add(item).rules == straight.add(item).rules
        assert saved(loaded, tmp_path / "h") == saved(straight, tmp_path / "other")


def test_a_file_of_format_1_opens(tmp_path):
    history = cs.History.load(STORED)
    assert (len(history), history.size) == (10, 2_000)
    history.save(tmp_path / "again")
    files = STORED, tmp_path / "again"
    (_, old, arrays), (_, new, again) = (gzip.decompress(file.read_bytes()).split(b"\n", 2) for file in files)
    assert json.loads(old).items() <= json.loads(new).items()
    assert again == arrays
    assert history.gains(pages(20, 1)).min() > history.gains([noise(Random(0))])[0]
    assert history.copy_shares(pages(10, size=200)).tolist() == [1] * 10


def resealed(content, **changes):
    title, header, arrays = gzip.decompress(content).split(b"\n", 2)
    arrays = changes.pop("data", lambda data: data)(arrays)
    return gzip.compress(b"\n".join([title, json.dumps(json.loads(header) | changes).encode(), arrays]))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda content: b"", "another kind of file"),
        (lambda content: b"some text", "another kind of file"),
        (lambda content: gzip.compress(b"some text"), "another kind of file"),
        (lambda content: content[:-9], "cut short"),
        (lambda content: content[:900] + bytes([content[900] ^ 1]) + content[901:], "damaged"),
        (lambda content: resealed(content, format_version=2), "upgrade compstruct"),
        (lambda content: resealed(content, coder="os:system"), "made with the coder os:system"),
        (lambda content: resealed(content, symbols=["a", "b"]), "not those of its items"),
        (lambda content: resealed(content, symbols=["a", "a"]), "symbols repeat"),
        (lambda content: resealed(content, data=lambda data: data[4:]), "sizes that it states"),
        (lambda content: resealed(content, data=lambda data: b"\2" + data[1:]), "does not expand"),
    ],
)
def test_a_damaged_file_is_refused(damage, message, tmp_path):
    (tmp_path / "h").write_bytes(damage(STORED.read_bytes()))
    with pytest.raises(ValueError, match=f"cannot read the history .*{message}"):
        cs.History.load(tmp_path / "h")


def test_a_failed_save_leaves_the_earlier_file(tmp_path):
    history = cs.History([[1, 2, 3]])
    before = saved(history, tmp_path / "h")
    history.add([frozenset()])
    with pytest.raises(TypeError, match="cannot save the token"):
        history.save(tmp_path / "h")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


@pytest.mark.parametrize(
    ("item", "message"),
    [
        ("", "is empty"),
        (b"bytes", "bytes cannot follow characters"),
        (["some", "words"], "words cannot follow characters"),
        (["é", 0.5], "floats"),
        (np.zeros((8, 8, 1), int), "not images"),
        (None, "NoneType"),
    ],
)
def test_a_refused_item_leaves_the_history_as_it_was(history, item, message, tmp_path):
    before = saved(history, tmp_path / "h")
    with pytest.raises((TypeError, ValueError), match=message):
        history.add(item)
    assert saved(history, tmp_path / "h") == before


def test_what_would_pass_the_limit_is_refused_before_any_work(tmp_path):
    class Small(cs.GrowthCoder):
        def start_history(self, state=None):
            model = super().start_history(state)
            assert model.max_size == 2**24
            model.max_size = 1_000
            return model

    history, [long] = cs.History(pages(1), coder=Small()), pages(1, size=601)
    before = saved(history, tmp_path / "h")
    for call in history.add, lambda x: history.gains([x]), lambda x: cs.curriculum(["é", x], history=history):
        with pytest.raises(ValueError, match="holds up to 1,000 symbols; this one has 400"):
            call(long)
    assert saved(history, tmp_path / "h") == before
    with pytest.raises(ValueError, match="has 0, and 1,200 more"):
        cs.History(pages(3), coder=Small())
    history.add(long[1:])
    assert history.size == 1_000


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
def test_ctrl_c_leaves_the_history_as_it_was(history, tmp_path):
    history.gains(["a"])
    before, long = saved(history, tmp_path / "h"), "é" + noise(Random(0), 10_000) * 200
    usual = signal.signal(signal.SIGALRM, signal.default_int_handler)

    def add_for(seconds):
        signal.setitimer(signal.ITIMER_REAL, seconds)
        history.add(long)

    try:
        for seconds in 0.001, 0.1:
            with pytest.raises(KeyboardInterrupt):
                add_for(seconds)
            assert saved(history, tmp_path / "h") == before
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, usual)
    assert history.gains(pages(3, 1)).tolist() == cs.History(pages(12)).gains(pages(3, 1)).tolist()


@pytest.mark.parametrize("form", [str, str.split, lambda page: "".join("ACGT"[ord(c) % 4] for c in page)])
def test_the_copy_share_tells_copies_from_fresh_items(form):
    rng, items, fresh = Random(0), list(map(form, pages(12, size=600))), list(map(form, pages(12, 1, 600)))
    history = cs.History(items)
    assert history.copy_shares(items).min() == 1
    assert np.median(history.copy_shares([edited(rng, item, 0.1) for item in items])) > 0.85
    assert history.copy_shares(fresh).max() < 0.2
    assert history.copy_shares([x[:12] * 20 for x in fresh]).min() > 0.9
    assert history.copy_shares([items[0] + fresh[0]])[0] == pytest.approx(0.5, abs=0.1)


def test_a_short_item_is_a_copy_only_of_its_equal():
    assert cs.History(["yes", "maybe not"]).copy_shares(["yes", "ye", "maybe", "no"]).tolist() == [1, 0, 0, 0]


def test_duplicates_loops_and_noise_are_not_picked():
    rng, good = Random(0), pages(14)
    junk = [noise(rng), *((page[:size] * 40)[:400] for page in good[:3] for size in (10, 130))]
    items = junk + [copy for x in good for copy in (x, x, edited(rng, x, 0.05), edited(rng, x, 0.1))]
    found = cs.curriculum(items, order="greedy", count=12, coder=GROWTH)
    assert found.order.min() >= len(junk)
    assert len({(item - len(junk)) // 4 for item in found.order}) == 12
    assert found.copy_shares.max() <= 1 / 3
    unguarded = cs.curriculum(items[len(junk) :], order="greedy", count=2, coder=GROWTH, max_copy=1)
    assert unguarded.copy_shares[1] > 0.9


def test_a_copy_adds_less_than_a_fresh_page(history):
    assert history.gains(pages(12)).mean() < history.gains(pages(12, 1)).mean()


def test_next_item_passes_over_a_copy_though_it_adds_more_than_noise(history):
    candidates = [pages(12)[5], noise(Random(0)), *pages(1, 1)]
    found = cs.next_item(history, candidates)
    assert (found.index, found.ranking.tolist()) == (2, [2, 1, 0])
    assert found.copy_shares.tolist() == [1, 0, 0]
    assert [cs.next_item(history, candidates[:2], max_copy=most).index for most in (None, 1)] == [1, 0]
    assert cs.next_item(pages(12), candidates, coder=GROWTH).bits.tolist() == found.bits.tolist()
    assert len(history) == 12


def test_a_greedy_curriculum_takes_the_best_next_and_copies_last(history):
    items = [*pages(6, 1), pages(12)[0]]
    found, again = cs.curriculum(items, order="greedy", history=history), cs.History(pages(12))
    assert (len(history), found.order[-1], found.copy_shares[-1]) == (19, 6, 1)
    for turn, item in enumerate(found.order):
        left = [items[i] for i in found.order[turn:]]
        assert cs.next_item(again, left).index == 0
        assert again.add(items[item]) == found.bits[turn]


def test_the_exact_search_finds_the_best_choice_without_a_copy():
    items = pages(4, size=200)
    best = max(cs.curriculum(own, coder=GROWTH).total for own in permutations(items, 3))
    found = cs.curriculum([*items, items[0]], order="exact", count=3, coder=GROWTH)
    assert found.total == best == cs.curriculum([items[i % 4] for i in found.order], coder=GROWTH).total


def test_the_bits_are_near_those_of_the_growth_coders_own_join():
    past, candidates = pages(5), pages(20, 1)
    tree, edges = cs.Tree.from_sizes([2_000, 400]), range(0, 2_400, 400)
    joins = [
        cs.profile("".join(past) + x, coder=GROWTH, tree=tree, boundaries=edges).bits[0] for x in candidates
    ]
    gains = cs.History(past).gains(candidates)
    assert gains.mean() == pytest.approx(np.mean(joins), rel=0.25)
    assert np.corrcoef(gains, joins)[0, 1] > 0.5


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cs.History("abc"), "list of items"),
        (lambda: cs.History(["abc", ""]), "item 1: it is empty"),
        (lambda: cs.History().gains("abc"), "list of candidates"),
        (lambda: cs.History(coder=cs.GrammarCoder()), "cannot keep a history"),
        (lambda: cs.next_item(cs.History(), ["abc"]), "needs a history"),
        (lambda: cs.next_item(cs.History(["a"]), ["a"], coder=cs.GrammarCoder()), "leave out the coder"),
        (lambda: cs.next_item(["a"], ["a"], coder="grammar", max_copy=0.5), "use the growth coder"),
        (lambda: cs.next_item(["a"], ["a"], coder=GROWTH, max_copy=50), "share from 0 to 1"),
        (lambda: cs.curriculum(["a", "b"], history=["c"]), "must be a cs.History"),
        (lambda: cs.curriculum(["a" * 500] * 3000, order="greedy", coder=GROWTH), "a smaller count"),
    ],
)
def test_bad_usage_is_refused_with_the_remedy(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


@pytest.mark.parametrize(
    ("method", "fault", "message"),
    [
        ("gains", lambda found, given: found + len(given), "depend on their batch"),
        ("gains", lambda found, given: found + [x[0] for x in given], "depend on the symbols' codes"),
        ("copy_shares", lambda found, given: found + 1.5, "in range"),
        ("add", lambda found, given: [*found, (0, 1, 5.0)], "foretold"),
    ],
)
def test_check_coder_finds_a_faulty_history(method, fault, message):
    class Faulty(cs.GrowthCoder):
        def start_history(self, state=None):
            model = super().start_history(state)
            sound = getattr(model, method)
            setattr(model, method, lambda given: fault(sound(given), given))
            return model

    with pytest.raises(AssertionError, match=f"start_history .*{message}"):
        check_coder(Faulty(), objects=pages(2, size=60))


@pytest.mark.parametrize(("symbols", "items"), [(2, 80), (3, 8)])
def test_a_passage_is_found_whichever_item_holds_it(symbols, items):
    past = np.random.default_rng(0).integers(symbols, size=(items, 5_000))
    history = cs.History(list(past))
    for item in past[0], past[items // 2], past[-1]:
        gain = history.add(item[1_000:2_500])
        assert max(len(rule.text) for rule in gain.rules) == 1_500


def test_a_file_and_a_pickle_keep_the_settings_and_the_unit(tmp_path):
    history = cs.History(pages(2), coder=cs.GrowthCoder(distinct=False))
    history.unit = "char"
    history.save(tmp_path / "h")
    for again in cs.History.load(tmp_path / "h"), pickle.loads(pickle.dumps(history)):
        assert (again.coder.distinct, again.unit) == (False, "char")


class OwnIds(cs.GrowthCoder):
    original_symbols = True


def test_a_coder_of_original_symbols_gets_the_callers_ids(tmp_path, monkeypatch):
    items, fitted, fit = [[500, 900, 500, 77], [77, 3, 4]], [], cs.GrowthCoder.fit
    monkeypatch.setattr(cs.GrowthCoder, "fit", lambda self, given: fitted.extend(given) or fit(self, given))
    history = cs.History(coder=OwnIds())
    cs.curriculum(items, count=1, history=history)
    assert [x.tolist() for x in fitted] == items
    history.save(tmp_path / "h")
    history = cs.History.load(tmp_path / "h", coder=OwnIds())
    history.add(items[1])
    assert (history._model.state()["text"] // 2).tolist() == [*items[0], 0, *items[1], 0]
    assert history.copy_shares([items[0], [1, 2, 1, 0]]).tolist() == [1, 0]


def test_what_is_too_large_is_refused_before_it_takes_memory(tmp_path):
    zeros, long = gzip.compress(bytes(2**24)) * 8, "ab" * 2**24
    starts = [STORED.read_bytes(), resealed(STORED.read_bytes(), arrays={"text": 2**30})]
    tracemalloc.start()
    try:
        for start in *starts, gzip.compress(b"compstruct history\n"):
            (tmp_path / "h").write_bytes(start + zeros)
            with pytest.raises(ValueError, match="cannot read"):
                cs.History.load(tmp_path / "h")
        for call in cs.History, cs.History().gains, lambda x: cs.curriculum(["a", *x], count=1):
            with pytest.raises(ValueError, match="holds up to"):
                call([long])
        assert tracemalloc.get_traced_memory()[1] < 2**23
    finally:
        tracemalloc.stop()


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_answers_between_calls_and_raises_during_one(history):
    context, inside, go_on = multiprocessing.get_context("fork"), threading.Event(), threading.Event()
    answers, add = context.Queue(), history._model.add

    def ask():
        try:
            answers.put(history.gains(pages(1, 2)).tolist())
        except RuntimeError as error:
            answers.put(str(error))

    def answer():
        context.Process(target=ask, daemon=True).start()
        return answers.get(timeout=60)

    # This comes first, since under ASan a fork can hang while a thread that has ended frees its memory.
    history.add(*pages(1, 3))
    assert answer() == history.gains(pages(1, 2)).tolist()

    history._model.add = lambda item: (inside.set(), go_on.wait(), add(item))[-1]
    (thread := threading.Thread(target=history.add, args=pages(1, 1), daemon=True)).start()
    inside.wait()
    assert "forked while another thread" in answer()
    go_on.set()
    thread.join()
