# Using the rules that are known: parse the text again by the cheapest path, and drop rules that do not pay.
# Needs: model.pxi, automata.pxi.

cdef enum:
    # The automaton's table has three entries for each symbol of the text, within these limits.
    LEAST_TABLE = 1 << 13
    MOST_TABLE = 1 << 22


cdef struct Matches:
    # Where the rules' expansions stand in the text.
    int32_t* longest  # per place: the longest rule that ends with its symbol, or -1
    int32_t* shorter  # per rule: the next longest that ends wherever it does, or -1
    int64_t* best  # per length of a prefix: the bits of its cheapest parse
    int32_t* choice  # and that parse's last symbol


cdef int find_matches(Model* m, Graph* words, Matches* found) except -1 nogil:
    """Get ready to parse: find the rules in the text, and give each symbol its cost by the counts."""
    cdef int32_t size = m.stop, i, symbol
    cdef int32_t rows = min(words.state_count, min(3 * size + LEAST_TABLE, MOST_TABLE) // m.gap)
    cdef Arena arena
    open_arena(
        &arena, &m.scratch, 6, 4 * (4 * (<size_t>size + 1) + words.state_count + m.rule_count + rows * m.gap)
    )
    found.longest, found.shorter = take(&arena, size), take(&arena, m.rule_count)
    found.best, found.choice = <int64_t*>take_items(&arena, size + 1, 8), take(&arena, size + 1)
    cdef int32_t* queue = take(&arena, words.state_count)
    cdef int32_t* table = take(&arena, rows * m.gap)
    link_words(words, queue, found.shorter)
    tabulate(words, queue, rows, m.gap, table)
    scan(words, queue, table, rows, m.gap, m.text, size, found.longest)
    check_cancelled(m.cancelled)

    cdef int64_t log_total = log_of(m.total)
    for i in range(-m.rule_count, m.terminals.size):
        symbol = i if i < 0 else m.terminals.at[i]
        m.cost[symbol] = log_total - log_of(m.count[symbol])
    return 0


cdef int reparse(Model* m, Graph* words) except -1 nogil:
    """Write each body and the residual as its cheapest parse. `words` holds each rule's expansion.

    Only the rules' expansions and the counts are read, so the slots need not be valid yet.
    """
    cdef int32_t size = m.stop, i, start
    cdef const uint8_t* cuts = m.cuts
    cdef Matches found
    find_matches(m, words, &found)
    begin_rewrite(m, 0)
    for i in range(m.rule_count):
        m.rules[i].body = m.spare_slots.size
        parse(m, &found, m.rules[i].start, m.rules[i].length, m.rules[i].length - 1)
    m.residual, start = m.spare_slots.size, 0
    if cuts != NULL:
        for i in range(1, size):
            if cuts[i]:
                parse(m, &found, start, i - start, size)
                start = i
    parse(m, &found, start, size - start, size)
    end_rewrite(m)
    forget_counts(m)
    count_slots(m)
    return 0


cdef int parse(Model* m, Matches* found, int32_t start, int32_t size, int32_t most) except -1 nogil:
    """Append the cheapest parse of a stretch by rules of at most `most` symbols, and then a gap.

    Of equally cheap parses of a prefix, the one whose last symbol is longest wins.
    """
    cdef const int32_t* text = m.text + start
    cdef const int32_t* longest = found.longest + start
    cdef const Rule* rules = m.rules
    cdef const int64_t* cost = m.cost
    cdef int64_t* best = found.best
    cdef int64_t bits, least = 0
    cdef int32_t end, rule, length, chosen, count = 0
    best[0] = 0
    for end in range(1, size + 1):
        chosen = text[end - 1]
        least += cost[chosen] + 1  # one unit dearer until the rules have been tried, so that it loses a tie
        rule = longest[end - 1]
        while rule >= 0:
            length = rules[rule].length
            if length <= end and length <= most:
                bits = best[end - length] + cost[~rule]
                if bits < least:
                    least, chosen = bits, ~rule
            rule = found.shorter[rule]
        least -= chosen >= 0
        best[end], found.choice[end] = least, chosen

    cdef int32_t* out = make_room(&m.spare_slots, size + 1)
    end = size
    while end:
        chosen = out[count] = found.choice[end]
        count += 1
        end -= 1 if chosen >= 0 else rules[~chosen].length
    for end in range(count // 2):
        out[end], out[count - 1 - end] = out[count - 1 - end], out[end]
    out[count] = m.gap
    m.spare_slots.size += count + 1
    return 0


cdef int prune(Model* m) except -1 nogil:
    """Write out each rule that saves nothing, and put the others in order of length, the older first.

    The longest rule is judged first. Its body holds only shorter ones, so no body changes before its turn.
    """
    cdef int32_t count = m.rule_count, kept = 0, i, rule, uses, size
    cdef const int32_t* body
    cdef Arena arena
    open_arena(&arena, &m.scratch, 4, (count + <size_t>1) * (16 + sizeof(Rule)))
    cdef int64_t* order = <int64_t*>take_items(&arena, count, 8)
    cdef int32_t* renamed = take(&arena, count)  # its new symbol, or 0 if it is written out
    cdef int32_t* stack = take(&arena, count + 1)
    cdef Rule* survivors = <Rule*>take_items(&arena, count, sizeof(Rule))
    for i in range(count):
        order[i] = <int64_t>m.rules[i].length << 32 | i
    sort_keys(order, count)
    for i in range(count - 1, -1, -1):
        rule = <int32_t>order[i]
        body, size, uses = m.slots.at + m.rules[rule].body, body_size(m, rule), m.count[~rule] - 1
        renamed[rule] = uses > 1 and saving(m, body, size, uses, -1) > LEAST_GAIN
        if not renamed[rule]:
            apply_counts(m, body, size, uses, -1)

    begin_rewrite(m, m.total - m.outside + m.slots.size)
    for i in range(count):
        rule = <int32_t>order[i]
        if renamed[rule]:
            renamed[rule], survivors[kept] = ~kept, m.rules[rule]
            survivors[kept].body = m.spare_slots.size
            write_out(m, m.rules[rule].body, m.rules[rule].body + body_size(m, rule) + 1, renamed, stack)
            kept += 1
    size = m.spare_slots.size
    write_out(m, m.residual, m.slots.size, renamed, stack)
    end_rewrite(m)
    forget_counts(m)
    if kept:  # a model that has never had a rule has no memory for one
        memcpy(m.rules, survivors, kept * sizeof(Rule))
    m.rule_count, m.residual = kept, size
    count_slots(m)
    return 0


cdef inline void write_out(
    Model* m, int32_t start, int32_t stop, const int32_t* renamed, int32_t* stack
) noexcept nogil:
    """Append these slots, with each rule under its new name or, if it has none, as its body."""
    cdef const int32_t* slots = m.slots.at
    cdef int32_t* out = m.spare_slots.at + m.spare_slots.size
    cdef int32_t depth = 0, symbol
    while depth or start < stop:
        symbol = slots[start]
        start += 1
        if symbol < 0 and not renamed[~symbol]:
            stack[depth], start = start, m.rules[~symbol].body
            depth += 1
        elif depth and symbol == m.gap:
            depth -= 1
            start = stack[depth]
        else:
            out[0] = renamed[~symbol] if symbol < 0 else symbol
            out += 1
    m.spare_slots.size = <int32_t>(out - m.spare_slots.at)
