# Grow: propose what groups of nodes have in common, and make rules of the best proposals.
# Needs: forest.pxi, reuse.pxi.
#
# A site is a node at which a tile starts. A column is one place of a pattern, at all the sites of a group.

cdef enum:
    MOST_HOLES = 64  # beyond either limit, every column is a hole
    MOST_COLUMNS = 1024
    LONGEST_RUN = 16  # of columns that are read at once
    OVERLAP_LIMIT = 16  # from so many shared columns on, a group forgets its overlapping sites
    MOST_STEPS = 16  # per column, in matching a group's shared part all over its first site
    FIRST_HOLE = 5 * BIT  # what an estimate takes a parameter to cost
    LATER_HOLE = 7 * BIT
    TAKEN = 0x7FFFFFFF  # the mark of a node that a new rule covers. It is above every stamp.


cdef struct Column:
    uint64_t cost  # of its subtrees. The sum may wrap in a deep tree, where only differences are used.
    int64_t saving  # of keeping its branch, against leaving the subtrees as they are
    uint64_t digest  # of its subtrees
    int32_t symbol  # or -1 where the sites differ
    int32_t end
    int32_t parameter  # of the holes that have its subtrees, or -1
    bint kept


cdef struct Proposal:
    # In `Grower.pool` its pattern is followed by its sites.
    int32_t start
    int32_t size
    int32_t site_count


cdef struct Grower:
    Ints sites  # each group is a range of these, in the order of the slots
    Ints groups  # the start and the size of each one that waits
    Ints cursors  # per site of the current group
    Ints symbols  # per hole and site of the current group
    Column* columns
    int32_t column_count
    int32_t hole_count
    Proposal* proposals
    int32_t proposal_count
    Ints pool
    Queue queue
    int32_t stamp  # a node whose mark is this is covered already
    Table kin
    Table tried  # the digests of all the patterns that have been rules
    Buffer column_memory
    Buffer proposal_memory


cdef void release_grower(Grower* g) noexcept nogil:
    release(&g.sites.memory)
    release(&g.groups.memory)
    release(&g.cursors.memory)
    release(&g.symbols.memory)
    release(&g.pool.memory)
    release(&g.queue.memory)
    release(&g.kin.memory)
    release(&g.tried.memory)
    release(&g.column_memory)
    release(&g.proposal_memory)


cdef int grow_rules(Grower* g, Forest* f) except -1 nogil:
    """Add rules to the forest. `reuse` must follow, since the tiles no longer agree with the slots."""
    cdef int32_t i, v, start, count
    choose_tiles(f)
    for v in range(f.node_count):
        f.nodes[v].cost, f.nodes[v].mark = f.nodes[f.nodes[v].solver].cost, 0
    g.stamp = g.groups.size = g.pool.size = g.queue.size = g.proposal_count = 0
    cdef int32_t* sites = emptied(&g.sites, f.slot_count)
    cdef int32_t* symbols = emptied(&g.symbols, f.slot_count)
    for i in range(f.slot_count):
        v = sites[i] = f.slots[i].node
        symbols[i] = f.nodes[v].symbol if f.nodes[v].end > v + 1 else -1
    split_group(g, f, 0, f.slot_count, symbols)
    while g.groups.size:
        check_cancelled(f.cancelled)
        g.groups.size -= 2
        start, count = g.groups.at[g.groups.size], g.groups.at[g.groups.size + 1]
        anti_unify(g, f, sites + start, count)
        if g.column_count > MOST_STEPS and is_long_loop(g, f, sites[start]):
            split_equal(g, f, start, count)
            continue
        if trim(g, f, count) > 0:
            propose(g, f, sites + start, count)
        if count > 2:
            if g.column_count - g.hole_count >= OVERLAP_LIMIT:
                forget_overlaps(g, f, sites + start, count)
            symbols = most_agreeing_hole(g, f, count)
            if symbols != NULL:
                split_group(g, f, start, count, symbols)
    return take_proposals(g, f)


cdef int split_group(
    Grower* g, Forest* f, int32_t start, int32_t count, const int32_t* symbols
) except -1 nogil:
    """Queue the sites with each symbol that two or more have, but not all. A negative symbol is none."""
    cdef int32_t i, size, at = start
    cdef int32_t* sites = g.sites.at
    cdef int32_t* before = emptied(&g.cursors, count)
    cdef Token* token
    memcpy(before, sites + start, count * sizeof(int32_t))
    make_room(&g.groups, count)
    for i in range(count):
        if symbols[i] >= 0:
            f.tokens[symbols[i]].tally -= 1
    for i in range(count):
        if symbols[i] < 0:
            continue
        token = f.tokens + symbols[i]
        if token.tally < 0:  # from here on, the tally is where the symbol's next site goes
            size, token.tally = -token.tally, at
            if 1 < size < count:
                append(&g.groups, at)
                append(&g.groups, size)
            at += size
        sites[token.tally] = before[i]
        token.tally += 1
    clear_tallies(f, symbols, count)
    return 0


cdef int split_equal(Grower* g, const Forest* f, int32_t start, int32_t count) except -1 nogil:
    """Queue the sites of each subtree that two or more have, but not all. A clone may look like a loop."""
    cdef int32_t i, size, at = start
    cdef int32_t* sites = g.sites.at
    cdef int32_t* before = emptied(&g.cursors, count)
    cdef int32_t* firsts = emptied(&g.symbols, 2 * count)
    cdef int32_t* tallies = <int32_t*>memset(firsts + count, 0, count * sizeof(int32_t))
    memcpy(before, sites + start, count * sizeof(int32_t))
    clear_table(&g.kin, count)
    make_room(&g.groups, count)
    for i in range(count):
        firsts[i] = set_default(&g.kin, extend_hash(0, f.nodes[before[i]].same), i)
        tallies[firsts[i]] += 1
    for i in range(count):
        if firsts[i] == i:  # from here on, the tally is where the subtree's next site goes
            size, tallies[i] = tallies[i], at
            if 1 < size < count:
                append(&g.groups, at)
                append(&g.groups, size)
            at += size
        sites[tallies[firsts[i]]] = before[i]
        tallies[firsts[i]] += 1
    return 0


cdef inline void clear_tallies(Forest* f, const int32_t* symbols, int32_t count) noexcept nogil:
    cdef int32_t i
    for i in range(count):
        f.tokens[max(symbols[i], 0)].tally = 0


cdef int anti_unify(Grower* g, const Forest* f, const int32_t* sites, int32_t count) except -1 nogil:
    """Walk all the sites together, by runs of columns, so that a large group is seldom read from memory.

    Site i is at the node `cursors[i] + step`. A run ends with the first column in which the sites differ.
    """
    cdef int32_t i, j, width, step = 0, missing = 1
    cdef int32_t* cursors = <int32_t*>memcpy(emptied(&g.cursors, count), sites, count * sizeof(int32_t))
    cdef int32_t* symbols
    cdef Column* run
    cdef const Node* node
    cdef const Node* nodes = f.nodes
    g.column_count = g.hole_count = g.symbols.size = 0
    while missing:
        width = start_run(g, f, nodes + cursors[count - 1] + step, missing)
        run = g.columns + g.column_count
        for i in range(count):
            node, j = nodes + cursors[i] + step, 0
            while j < width:
                run[j].cost += node[j].cost
                run[j].digest = extend_hash(run[j].digest, node[j].same)
                if node[j].symbol != run[j].symbol:
                    run[j].symbol, width = -1, j + 1
                j += 1
        for j in range(width):
            missing += (f.tokens[run[j].symbol].arity if run[j].symbol >= 0 else 0) - 1
        g.column_count, step = g.column_count + width, step + width
        if run[width - 1].symbol < 0:
            symbols = make_room(&g.symbols, count)
            for i in range(count):
                node = nodes + cursors[i] + step - 1
                symbols[i], cursors[i] = node.symbol, node.end
            g.symbols.size, g.hole_count, step = g.symbols.size + count, g.hole_count + 1, 0
    return 0


cdef inline int32_t start_run(Grower* g, const Forest* f, const Node* node, int32_t missing) except -1 nogil:
    """Write the next columns as one site would have them, and give their number."""
    cdef int32_t symbol, i = g.column_count
    g.columns = <Column*>room_for(&g.column_memory, i + LONGEST_RUN, sizeof(Column))
    while missing and i < g.column_count + LONGEST_RUN:
        symbol = max(node.symbol, -1) if g.hole_count < MOST_HOLES and i < MOST_COLUMNS else -1
        g.columns[i] = Column(0, -FIRST_HOLE, 0, symbol, i + 1, -1, False)
        missing = missing + f.tokens[symbol].arity - 1 if symbol >= 0 else 0
        node, i = node + 1, i + 1
    return i - g.column_count


cdef bint is_long_loop(const Grower* g, const Forest* f, int32_t v) noexcept nogil:
    """Whether the shared part matches far at many of its own nodes in this site.

    Such a rule would make matching slow, and a few turns of the loop serve nearly as well.
    """
    cdef int32_t i, j, u
    cdef int64_t steps = <int64_t>MOST_STEPS * g.column_count
    cdef const Column* columns = g.columns
    cdef const Node* nodes = f.nodes
    for i in range(g.column_count):
        if columns[i].symbol < 0:
            v = nodes[v].end
            continue
        u, j, v = v, 0, v + 1
        while j < g.column_count and (columns[j].symbol < 0 or columns[j].symbol == nodes[u].symbol):
            u, j = nodes[u].end if columns[j].symbol < 0 else u + 1, j + 1
        steps -= j
        if steps < 0:
            return True
    return False


cdef inline Column* kin_of(Grower* g, int32_t i) except NULL nogil:
    """The first column in the table with the same subtrees. A collision would only spoil a proposal."""
    return g.columns + set_default(&g.kin, g.columns[i].digest, i)


cdef int64_t trim(Grower* g, const Forest* f, int32_t count) except? -1 nogil:
    """Keep only the branches that save more than a hole would, and give the saving of the whole pattern."""
    cdef int32_t i, _k, child
    cdef int64_t below
    cdef uint64_t own
    cdef Column* column
    cdef Column* columns = g.columns
    clear_table(&g.kin, g.hole_count)
    for i in range(g.column_count):
        if columns[i].symbol < 0 and kin_of(g, i) != columns + i:
            columns[i].saving = <int64_t>columns[i].cost - LATER_HOLE
    for i in range(g.column_count - 1, -1, -1):
        column = columns + i
        if column.symbol < 0:
            continue
        own, below, child = column.cost, 0, i + 1
        for _k in range(f.tokens[column.symbol].arity):
            own, below, child = own - columns[child].cost, below + columns[child].saving, columns[child].end
        below += <int64_t>own - <int64_t>own // count  # the body spells it once, at the mean cost
        column.end, column.kept = child, i == 0 or below >= -FIRST_HOLE
        if column.kept:
            column.saving = below
    return columns[0].saving


cdef int propose(Grower* g, Forest* f, const int32_t* sites, int32_t count) except -1 nogil:
    """Queue the trimmed pattern, if it seems to gain."""
    cdef int32_t i = 0, size = 0, parameters = 0
    cdef int32_t* pattern = make_room(&g.pool, <int64_t>g.column_count + count)
    cdef Column* kin
    clear_table(&g.kin, g.hole_count)
    while i < g.column_count:
        if g.columns[i].kept:
            pattern[size], i = g.columns[i].symbol, i + 1
        else:
            kin = kin_of(g, i)
            if kin.parameter < 0:
                kin.parameter, parameters = parameters, parameters + 1
            pattern[size], i = ~kin.parameter, g.columns[i].end
        size += 1
    if parameters > MOST_ARITY:
        return 0
    memcpy(pattern + size, sites, count * sizeof(int32_t))
    cdef Proposal proposal = Proposal(g.pool.size, size, count)
    cdef int64_t bits = estimate_gain(g, f, &proposal)
    if bits > LEAST_GAIN:
        g.proposals = <Proposal*>room_for(&g.proposal_memory, g.proposal_count + 1, sizeof(Proposal))
        g.proposals[g.proposal_count] = proposal
        push(&g.queue, Ranked(bits, g.proposal_count))
        g.proposal_count += 1
        g.pool.size += size + proposal.site_count
    return 0


cdef int64_t estimate_gain(Grower* g, Forest* f, Proposal* proposal) noexcept nogil:
    """Also drop the sites that are taken, overlap an earlier one or save nothing."""
    cdef const int32_t* pattern = g.pool.at + proposal.start
    cdef int32_t* sites = g.pool.at + proposal.start + proposal.size
    cdef const Node* nodes = f.nodes
    cdef int32_t i, j, v, parameters = 0, kept = 0, size = proposal.size, stamp = g.stamp + 1
    cdef int64_t saving, repeats, body = 0, name = log_of(f.total + 1) - log_of(proposal.site_count + 1)
    cdef int64_t gain = -name
    g.stamp = stamp
    for j in range(size):
        if pattern[j] < 0:
            gain -= FIRST_HOLE if ~pattern[j] == parameters else LATER_HOLE
            parameters += ~pattern[j] == parameters
    for i in range(proposal.site_count):
        v, parameters, repeats = sites[i], 0, 0
        saving = nodes[v].cost - name
        for j in range(size):
            if pattern[j] >= 0:
                if nodes[v].mark >= stamp:
                    saving = 0
                    break
                v += 1
            elif ~pattern[j] == parameters:
                saving, parameters, v = saving - nodes[v].cost, parameters + 1, nodes[v].end
            else:
                repeats, v = repeats + nodes[v].cost, nodes[v].end
        if saving > 0:
            cover(f, pattern, size, sites[i], stamp)
            gain, body = gain + saving, max(body, saving + name - repeats)
            sites[kept], kept = sites[i], kept + 1
    proposal.site_count = kept
    return gain - body if kept > 1 else 0


cdef inline void cover(
    Forest* f, const int32_t* pattern, int32_t size, int32_t v, int32_t mark
) noexcept nogil:
    """Mark the nodes under the pattern's terminals."""
    cdef int32_t j
    cdef Node* nodes = f.nodes
    for j in range(size):
        if pattern[j] >= 0:
            nodes[v].mark, v = mark, v + 1
        else:
            v = nodes[v].end


cdef int forget_overlaps(Grower* g, Forest* f, const int32_t* sites, int32_t count) except -1 nogil:
    """A site among the shared nodes of an earlier one loses its symbols, and so joins no further group."""
    cdef int32_t i, j
    cdef int32_t* shared = emptied(&f.scratch, g.column_count)
    for j in range(g.column_count):
        shared[j] = g.columns[j].symbol
    g.stamp += 1
    for i in range(count):
        if f.nodes[sites[i]].mark == g.stamp:
            for j in range(g.hole_count):
                g.symbols.at[j * count + i] = -1
        else:
            cover(f, shared, g.column_count, sites[i], g.stamp)
    return 0


cdef int32_t* most_agreeing_hole(Grower* g, Forest* f, int32_t count) noexcept nogil:
    """The symbols in the first hole whose agreeing pairs of sites weigh most, or NULL if none agree."""
    cdef int32_t i, hole
    cdef int32_t* symbols
    cdef int32_t* best = NULL
    cdef double weight, most = 0  # a large group's would overflow an integer
    cdef Token* token
    for hole in range(g.hole_count):
        symbols, weight = g.symbols.at + hole * count, 0
        for i in range(count):
            if symbols[i] >= 0:
                token = f.tokens + symbols[i]
                weight += token.tally * (token.price + BIT)
                token.tally += 1
        clear_tallies(f, symbols, count)
        if weight > most:
            best, most = symbols, weight
    return best


cdef int take_proposals(Grower* g, Forest* f) except -1 nogil:
    """Best first. One that has fallen behind the next, for the nodes that were taken since, waits again."""
    cdef int32_t i, known
    cdef uint64_t digest
    cdef Ranked best
    cdef Proposal* proposal
    cdef const int32_t* pattern
    cdef Ints* taken = &g.cursors
    emptied(taken, g.proposal_count)
    while g.queue.size:
        check_cancelled(f.cancelled)
        best = pop(&g.queue)
        proposal = g.proposals + best.index
        best.bits = estimate_gain(g, f, proposal)
        if best.bits <= LEAST_GAIN:
            continue
        if g.queue.size and best.bits < g.queue.at[0].bits:
            push(&g.queue, best)
            continue
        pattern, digest, known = g.pool.at + proposal.start, 0, <int32_t>g.tried.used
        for i in range(proposal.size):
            digest = scramble(extend_hash(digest + 1, <uint32_t>pattern[i]))
        if set_default(&g.tried, digest, known) == known:
            append(taken, best.index)
            for i in range(proposal.site_count):
                cover(f, pattern, proposal.size, pattern[proposal.size + i], TAKEN)
    for i in range(taken.size):
        proposal = g.proposals + taken.at[i]
        add_rule(f, g.pool.at + proposal.start, proposal.size, proposal.site_count)
    return 0
