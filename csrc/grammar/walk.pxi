# One sequence's whole profile, with no Python between its fits and joins.

cdef struct Tree:
    # As core.Tree lays out a sequence's: deepest first, then from the left. So a subtree's nodes at
    # one depth are consecutive, and so are their parts.
    const int64_t* span  # node i covers span[2i]:span[2i + 1]
    const int64_t* first_part  # its parts are the nodes first_part[i]:first_part[i + 1]
    const int64_t* join  # if it has any, it is this join of the profile


cdef struct Walker:
    Inducer inducer
    Aligner aligner
    Buffer grammars  # each node's rules in turn: their count, their starts, their symbols
    Buffer offsets  # per node in the order fitted: where they begin in `grammars`
    Buffer depths  # per depth: its first node, and the one past its last
    Buffer parts


cdef inline Rules stored_rules(const Walker* walker, size_t offset) noexcept nogil:
    cdef const int32_t* record = <int32_t*>walker.grammars.data + offset
    return Rules(record[0], record + 1, record + record[0] + 2)


cdef inline int64_t store_rules(Walker* walker, size_t offset) except -1 nogil:
    """Keep the rules of the last fit. Returns the next free offset."""
    cdef const Inducer* inducer = &walker.inducer
    cdef int32_t r, symbols = inducer.start[inducer.rules]
    cdef size_t end = offset + 2 + inducer.rules + symbols
    cdef int32_t* record = <int32_t*>reserve(&walker.grammars, end * sizeof(int32_t)) + offset
    record[0] = inducer.rules
    for r in range(inducer.rules + 1):
        record[1 + r] = inducer.start[r]
    export(inducer, inducer.symbol, symbols, record + 2 + inducer.rules)
    return end


cdef int walk_tree(
    Walker* walker, const Tree* tree, int64_t root, const int32_t* codes, const uint8_t* cuts, double* bits
) except -1 nogil:
    """Write the bits of each join from `root` down. The root's fit is left in the inducer."""
    cdef int64_t* depths = NULL
    cdef int64_t node, begin = root, end = root + 1, nodes = 0, depth = 0
    while begin < end:
        depths = <int64_t*>reserve(&walker.depths, 2 * (depth + 1) * sizeof(int64_t))
        depths[2 * depth], depths[2 * depth + 1] = begin, end
        depth += 1
        nodes += end - begin
        begin, end = tree.first_part[begin], tree.first_part[end]

    cdef size_t* fitted = <size_t*>reserve(&walker.offsets, nodes * sizeof(size_t))
    cdef size_t* joined = fitted  # parts are joined in the order in which they were fitted
    cdef Rules* parts
    cdef Rules whole
    cdef int32_t i, start, length, count

    cdef int32_t* no_rules = <int32_t*>reserve(&walker.grammars, 2 * sizeof(int32_t))
    no_rules[0] = no_rules[1] = 0
    cdef size_t used = 2

    while depth:
        depth -= 1
        for node in range(depths[2 * depth], depths[2 * depth + 1]):
            start = <int32_t>tree.span[2 * node]
            length = <int32_t>tree.span[2 * node + 1] - start
            fitted[0] = 0
            if length >= SHORTEST_WITH_A_RULE or walker.inducer.settings.plain or node == root:
                load(&walker.inducer, codes + start, cuts + start if cuts != NULL else cuts, length)
                induce(&walker.inducer)
                if walker.inducer.rules:
                    fitted[0] = used
                    used = store_rules(walker, used)

            count = <int32_t>(tree.first_part[node + 1] - tree.first_part[node])
            if count:
                parts = <Rules*>reserve(&walker.parts, count * sizeof(Rules))
                for i in range(count):
                    parts[i] = stored_rules(walker, joined[i])
                joined += count
                whole = stored_rules(walker, fitted[0])
                bits[tree.join[node]] = price_join(&walker.aligner, &whole, parts, count, False)
            fitted += 1
    return 0
