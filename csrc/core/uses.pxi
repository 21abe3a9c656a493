# What the one-fit estimator reads of a model, and how a grammar gives it: each rule's bits, the sites that
# it needs, and its uses. docs/method.md defines these, and tests/naive/scales.py is the plain twin.
# Needs: common/buffers.pxd, common/bits.pxi.

from libc.string cimport memmove

cdef struct Use:
    int32_t start
    int32_t stop
    int32_t site  # counted from 0 within its rule


cdef struct Uses:
    int32_t rule_count
    int64_t* bits  # per rule: those of its body, or 0 if it is free
    int32_t* needed  # per rule: the sites that pay for it
    int32_t* first  # rule r's uses are at[first[r]:first[r + 1]], in reading order
    Use* at


cdef struct Lines:
    # A grammar. Line r is the body of rule r, and the last line is the residual. A terminal is its code,
    # and rule r is ~r. A line cites only earlier rules, and none is empty.
    const int32_t* symbols
    const int32_t* starts  # line i is symbols[starts[i]:starts[i + 1]]
    int32_t rule_count
    int32_t alphabet
    int32_t length  # of the residual's expansion


cdef struct Citation:
    # A slot that names a rule. A rule of -1 ends the citations of a line.
    int32_t rule
    int32_t offset  # from the start of its line's expansion
    int32_t site


cdef struct RuleRecord:
    int32_t length
    int32_t citations  # where its own start
    int32_t count  # in the pooled code: its name, and the slots that cite it
    int32_t sites  # those of these slots that the residual reaches
    int32_t next_use  # at first their number, and then where the next one is written


cdef struct UseMemory:
    Buffer rules
    Buffer uses


cdef void release_use_memory(UseMemory* memory) noexcept nogil:
    release(&memory.rules)
    release(&memory.uses)


cdef int list_uses(const Lines* lines, UseMemory* memory, Uses* out) except -1 nogil:
    """Fill `out`, whose arrays last until `memory` is used again."""
    cdef int32_t rule, count = lines.rule_count, slots = lines.starts[count + 1], longest = 0
    cdef size_t line_count = count + <size_t>1
    cdef Arena arena
    open_arena(
        &arena, &memory.rules, 7,
        line_count * (24 + sizeof(RuleRecord)) + (slots + line_count) * sizeof(Citation)
        + lines.alphabet * sizeof(int32_t),
    )
    out.rule_count, out.bits = count, <int64_t*>take_items(&arena, count, 8)
    out.needed, out.first = take(&arena, count), take(&arena, line_count)
    cdef RuleRecord* rules = <RuleRecord*>take_items(&arena, line_count, sizeof(RuleRecord))
    cdef Citation* citations = <Citation*>take_items(&arena, slots + line_count, sizeof(Citation))
    cdef int32_t* terminals = take(&arena, lines.alphabet)
    list_citations(lines, rules, citations, terminals)
    count_uses(count, rules, citations, out.first)
    for rule in range(count):
        longest = max(longest, min(rules[rule].length, lines.length))

    cdef int32_t* stack = take(&arena, 2 * line_count)
    open_arena(&arena, &memory.uses, 3, out.first[count] * sizeof(Use) + 4 * (<size_t>lines.length + longest))
    out.at = <Use*>take_items(&arena, out.first[count], sizeof(Use))
    visit_uses(count, rules, citations, stack, out.at)
    price_rules(lines, rules, terminals, out)
    free_periodic_rules(lines, rules, out, take(&arena, lines.length), take(&arena, longest))
    return 0


cdef void list_citations(
    const Lines* lines, RuleRecord* rules, Citation* citations, int32_t* terminals
) noexcept nogil:
    """Also count each symbol for the pooled code."""
    cdef int32_t line, i, symbol, offset, count = 0
    memset(terminals, 0, lines.alphabet * sizeof(int32_t))
    for line in range(lines.rule_count + 1):
        rules[line], offset = RuleRecord(0, count, 1, 0, 0), 0
        for i in range(lines.starts[line], lines.starts[line + 1]):
            symbol = lines.symbols[i]
            if symbol >= 0:
                terminals[symbol] += 1
                offset += 1
            else:
                citations[count] = Citation(~symbol, offset, 0)
                rules[~symbol].count += 1
                offset, count = offset + rules[~symbol].length, count + 1
        rules[line].length, citations[count].rule = offset, -1
        count += 1


cdef void count_uses(int32_t count, RuleRecord* rules, Citation* citations, int32_t* first) noexcept nogil:
    """Also number the sites."""
    cdef int32_t line
    cdef Citation* cited
    rules[count].next_use = 1
    for line in range(count, -1, -1):
        cited = citations + rules[line].citations
        while cited.rule >= 0 and rules[line].next_use:
            cited.site = rules[cited.rule].sites
            rules[cited.rule].sites += 1
            rules[cited.rule].next_use += rules[line].next_use
            cited += 1
    first[0] = 0
    for line in range(count):
        first[line + 1], rules[line].next_use = first[line] + rules[line].next_use, first[line]


cdef void visit_uses(
    int32_t count, RuleRecord* rules, const Citation* citations, int32_t* stack, Use* uses
) noexcept nogil:
    """Walk the parse tree in reading order. The stack holds where to go on in each enclosing line."""
    cdef int32_t at = rules[count].citations, origin = 0, start, depth = 0
    cdef const Citation* cited
    cdef RuleRecord* rule
    while True:
        cited = citations + at
        if cited.rule >= 0:
            rule, start = rules + cited.rule, origin + cited.offset
            uses[rule.next_use] = Use(start, start + rule.length, cited.site)
            rule.next_use += 1
            stack[depth], stack[depth + 1] = at + 1, origin
            at, origin, depth = rule.citations, start, depth + 2
        elif depth:
            depth -= 2
            at, origin = stack[depth], stack[depth + 1]
        else:
            return


cdef void price_rules(
    const Lines* lines, const RuleRecord* rules, const int32_t* terminals, Uses* out
) noexcept nogil:
    """Give each rule its body's bits under the pooled code, and the sites that it needs."""
    cdef int64_t log_total = log_of(lines.starts[lines.rule_count + 1] + <int64_t>lines.rule_count)
    cdef int64_t body
    cdef int32_t rule, i, symbol
    for rule in range(lines.rule_count):
        body = 0
        for i in range(lines.starts[rule], lines.starts[rule + 1]):
            symbol = lines.symbols[i]
            body += log_total - log_of(terminals[symbol] if symbol >= 0 else rules[~symbol].count)
        out.bits[rule] = body
        out.needed[rule] = sites_needed(body, log_total - log_of(rules[rule].count), rules[rule].sites)


cdef inline int32_t sites_needed(int64_t body, int64_t name, int64_t sites) noexcept nogil:
    """The least k from 2 with (k − 1)·body > (k + 1)·name, or else all the sites."""
    if body > name:
        sites = min(sites, max(2, (body + name) // (body - name) + 1))
    return <int32_t>max(sites, 1)


cdef void free_periodic_rules(
    const Lines* lines, const RuleRecord* rules, Uses* out, int32_t* text, int32_t* borders
) noexcept nogil:
    """Write each rule's expansion into `text` at its first use, and test it if the rule cites another."""
    cdef int32_t rule, i, symbol
    cdef int32_t* word
    cdef int32_t* end
    cdef bint cites
    for rule in range(lines.rule_count):
        if out.first[rule] == out.first[rule + 1]:
            continue
        word = end = text + out.at[out.first[rule]].start
        cites = False
        for i in range(lines.starts[rule], lines.starts[rule + 1]):
            symbol = lines.symbols[i]
            if symbol >= 0:
                end[0] = symbol
                end += 1
            else:
                memmove(end, text + out.at[out.first[~symbol]].start, 4 * <size_t>rules[~symbol].length)
                end, cites = end + rules[~symbol].length, True
        if cites and is_periodic(word, rules[rule].length, borders):
            out.bits[rule] = 0


cdef bint is_periodic(const int32_t* word, int32_t length, int32_t* borders) noexcept nogil:
    """Whether its shortest period is at most half its length, by the borders of Knuth, Morris and Pratt."""
    cdef int32_t i, border = 0
    borders[0] = 0
    for i in range(1, length):
        while border and word[i] != word[border]:
            border = borders[border - 1]
        border += word[i] == word[border]
        borders[i] = border
        if i + 1 - border > length // 2:  # no longer prefix has a shorter period
            return False
    return length > 1
