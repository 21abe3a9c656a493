# Arrays from Python as the kernel's structs, checked so that fitting and pricing can trust them.
#
# Needs fit/model.pxi, fit/induction.pxi, price/exhaustive.pxi, price/edit_price.pxi and walk.pxi.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from common.checks cimport check_span, require
from grammar.rules cimport MOST_RULES, Rules, check_rules


@cython.boundscheck(False)
cdef inline int32_t* address_of(const int32_t[::1] values) noexcept nogil:
    """Where an array begins. It may be empty."""
    return <int32_t*>&values[0]


cdef FitSettings fit_settings(coder):
    cdef FitSettings settings = FitSettings(
        coder.plain, coder.repeat_every, coder.repeat_candidates, coder.repeat_length
    )
    require(settings.repeat_every >= 1, "repeat_every must be at least 1")
    require(1 <= settings.repeat_candidates <= 1 << 30, "repeat_candidates must be from 1 to 2**30")
    require(2 <= settings.repeat_length <= 1 << 30, "repeat_length must be from 2 to 2**30")
    return settings


cdef EditSettings edit_settings(coder):
    cdef EditSettings settings = EditSettings(coder.exhaustive, coder.slide, coder.levenshtein, coder.refine)
    require(0 <= settings.exhaustive <= MOST_EXHAUSTIVE, "exhaustive must be from 0 to MAX_EXHAUSTIVE")
    require(settings.slide >= 0, "slide must not be negative")
    return settings


cdef int check_room(const Inducer* inducer, const uint8_t* cuts, int64_t start, int64_t stop) except -1 nogil:
    """The symbols from `start` to `stop`, and the boundaries between them, must fit the inducer."""
    cdef int64_t i, length = stop - start
    if cuts != NULL:
        for i in range(start + 1, stop):
            length += cuts[i] != 0
    return require(length <= inducer.capacity, "the sequence and its boundaries outgrow the workspace")


cdef Rules view_rules(const int32_t[::1] start, const int32_t[::1] symbol, int32_t alphabet):
    require(start is not None and symbol is not None, "a grammar is two arrays: rule starts and symbols")
    require(0 < start.shape[0] <= MOST_RULES, "a grammar has no rule starts, or too many")
    cdef Rules rules = Rules(<int32_t>start.shape[0] - 1, &start[0], address_of(symbol))
    check_rules(&rules, symbol.shape[0], alphabet)
    return rules


cdef inline int view_record(
    const int32_t* records, int64_t size, int64_t offset, int32_t alphabet, Rules* rules
) except -1 nogil:
    """Point `rules` at the record that begins at records[offset]."""
    require(0 <= offset < size, "a join points outside the records")
    cdef int64_t count = records[offset], symbols = size - offset - count - 2
    require(0 <= count < MOST_RULES and symbols >= 0, "a record's rule starts reach outside the records")
    rules[0] = recorded_rules(records + offset)
    return check_rules(rules, symbols, alphabet)


cdef Tree view_subtree(
    const int64_t[:, :, ::1] spans, const int64_t[::1] first_part, const int64_t[::1] join_of, int64_t root,
    int64_t length, int64_t joins,
):
    """Only the nodes from `root` down are checked, since a long sequence is walked subtree by subtree."""
    cdef int64_t node, nodes = spans.shape[0], begin = root, end = root + 1
    require(spans.shape[1] == 1 and spans.shape[2] == 2, "spans must have the shape (node, 1, 2)")
    require(first_part.shape[0] == nodes + 1 and join_of.shape[0] == nodes, "the tree's arrays do not match")
    require(0 <= root < nodes, "the root is not a node of the tree")
    cdef int64_t start = spans[root, 0, 0], stop = spans[root, 0, 1]
    check_span(start, stop, length)
    while begin < end:
        for node in range(begin, end):
            require(
                start <= spans[node, 0, 0] < spans[node, 0, 1] <= stop,
                "a span is empty, or reaches outside its root",
            )
            require(0 <= first_part[node] <= first_part[node + 1] <= begin, "parts must precede their whole")
            if first_part[node] < first_part[node + 1]:
                require(0 <= join_of[node] < joins, "bits must have a column for each join")
        begin, end = first_part[begin], first_part[end]
    return Tree(&spans[0, 0, 0], &first_part[0], &join_of[0])
