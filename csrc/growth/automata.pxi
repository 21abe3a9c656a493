# The Aho–Corasick automaton, which finds the rules' expansions in a text.
# Needs: model.pxi, common/hashing.pxd.
#
# State 0 is the start, and no edge leads to it. Most states have one edge, which they hold themselves, so a
# long expansion is read in the order of memory. Further edges are found through a hash table.

cdef enum:
    LEAST_BUCKETS = 128


cdef struct State:
    int32_t symbol  # of its first edge, or -1
    int32_t target
    int32_t more  # its latest further edge, or -1
    int32_t link  # the state of its longest proper suffix, or -1 from the start
    int32_t rank  # its place when the states are ordered by depth
    int32_t value  # the longest rule that ends there, or -1


cdef struct Edge:
    int32_t state
    int32_t symbol
    int32_t target
    int32_t more


cdef struct Graph:
    State* states
    int32_t state_count
    Edge* edges
    int32_t edge_count
    int32_t* buckets  # an edge, or -1; at most a quarter are in use
    uint32_t mask
    Buffer state_memory
    Buffer edge_memory
    Buffer bucket_memory


cdef void release_graph(Graph* g) noexcept nogil:
    release(&g.state_memory)
    release(&g.edge_memory)
    release(&g.bucket_memory)


cdef int clear_graph(Graph* g) except -1 nogil:
    g.state_count = g.edge_count = 0
    resize_buckets(g, LEAST_BUCKETS)
    reserve_states(g, 1)
    add_state(g)
    return 0


cdef inline int reserve_states(Graph* g, int64_t more) except -1 nogil:
    if g.state_count + more >= 1 << 30:
        out_of_memory((g.state_count + more) * sizeof(State))
    g.states = <State*>reserve(&g.state_memory, (g.state_count + more) * sizeof(State))
    return 0


cdef inline int32_t add_state(Graph* g) noexcept nogil:
    g.states[g.state_count] = State(-1, 0, -1, -1, 0, -1)
    g.state_count += 1
    return g.state_count - 1


cdef inline uint32_t bucket_of(const Graph* g, int32_t state, int32_t symbol) noexcept nogil:
    """The bucket that holds this edge, or else the empty one where it belongs."""
    cdef uint32_t bucket = <uint32_t>(((<uint64_t>state << 24) + symbol) * GOLDEN >> 34) & g.mask
    cdef const Edge* edge
    while g.buckets[bucket] >= 0:
        edge = &g.edges[g.buckets[bucket]]
        if edge.state == state and edge.symbol == symbol:
            break
        bucket = bucket + 1 & g.mask
    return bucket


cdef int resize_buckets(Graph* g, size_t count) except -1 nogil:
    cdef int32_t i
    g.edges = <Edge*>reserve(&g.edge_memory, count // 4 * sizeof(Edge))
    g.buckets = <int32_t*>reserve(&g.bucket_memory, count * sizeof(int32_t))
    g.mask = <uint32_t>(count - 1)
    memset(g.buckets, 0xFF, count * sizeof(int32_t))
    for i in range(g.edge_count):
        g.buckets[bucket_of(g, g.edges[i].state, g.edges[i].symbol)] = i
    return 0


cdef inline int32_t* find_edge(const Graph* g, int32_t state, int32_t symbol) noexcept nogil:
    """Where the edge's target is stored, or NULL if there is no such edge."""
    cdef State* source = &g.states[state]
    cdef int32_t edge
    if source.symbol == symbol:
        return &source.target
    if source.more < 0:
        return NULL
    edge = g.buckets[bucket_of(g, state, symbol)]
    return NULL if edge < 0 else &g.edges[edge].target


cdef inline int32_t follow(const Graph* g, int32_t state, int32_t symbol) noexcept nogil:
    """The edge's target, or 0 if there is no such edge."""
    cdef const int32_t* target = find_edge(g, state, symbol)
    return 0 if target == NULL else target[0]


cdef inline int add_edge(Graph* g, int32_t state, int32_t symbol, int32_t target) except -1 nogil:
    cdef State* source = &g.states[state]
    if source.symbol < 0:
        source.symbol, source.target = symbol, target
        return 0
    if 4 * <size_t>g.edge_count > g.mask:
        resize_buckets(g, 2 * (<size_t>g.mask + 1))
    g.buckets[bucket_of(g, state, symbol)] = g.edge_count
    g.edges[g.edge_count] = Edge(state, symbol, target, source.more)
    source.more = g.edge_count
    g.edge_count += 1
    return 0


cdef inline int32_t advance(const Graph* g, int32_t state, int32_t symbol) noexcept nogil:
    """The state of the longest suffix that the graph can read, after one more symbol."""
    cdef int32_t target = follow(g, state, symbol)
    while state and not target:
        state = g.states[state].link
        target = follow(g, state, symbol)
    return target


cdef int32_t insert_word(Graph* g, const int32_t* word, int32_t length, int32_t rule) except -1 nogil:
    """Add a rule's expansion, and give the rule that has it: this one, or an earlier one that is equal."""
    cdef int32_t i = 0, state = 0, target
    while i < length:
        target = follow(g, state, word[i])
        if not target:
            break
        state, i = target, i + 1
    reserve_states(g, length - i)
    while i < length:
        target = add_state(g)
        add_edge(g, state, word[i], target)
        state, i = target, i + 1
    if g.states[state].value < 0:
        g.states[state].value = rule
    return g.states[state].value


cdef void link_words(Graph* g, int32_t* queue, int32_t* shorter) noexcept nogil:
    """Finish the automaton. `queue` gets the state of each rank.

    `shorter` gets each rule's longest proper suffix that is a rule, or -1.
    """
    cdef int32_t done = 0, queued = 1, parent, symbol, child, more, link
    cdef State* states = g.states
    queue[0] = 0
    while done < queued:
        parent = queue[done]
        done += 1
        symbol, child, more = states[parent].symbol, states[parent].target, states[parent].more
        while symbol >= 0:
            link = advance(g, states[parent].link, symbol) if parent else 0
            states[child].link = link
            if states[child].value < 0:
                states[child].value = states[link].value
            else:
                shorter[states[child].value] = states[link].value
            queue[queued], states[child].rank = child, queued
            queued += 1
            if more < 0:
                break
            symbol, child, more = g.edges[more].symbol, g.edges[more].target, g.edges[more].more


cdef void tabulate(
    const Graph* g, const int32_t* queue, int32_t rows, int32_t alphabet, int32_t* table
) noexcept nogil:
    """For the first `rows` ranks, write the rank that follows each symbol."""
    cdef int32_t rank, edge
    cdef int32_t* row = table
    cdef const State* state
    for rank in range(rows):
        state = &g.states[queue[rank]]
        if rank:
            memcpy(row, table + g.states[state.link].rank * alphabet, alphabet * sizeof(int32_t))
        else:
            memset(row, 0, alphabet * sizeof(int32_t))
        if state.symbol >= 0:
            row[state.symbol] = g.states[state.target].rank
        edge = state.more
        while edge >= 0:
            row[g.edges[edge].symbol], edge = g.states[g.edges[edge].target].rank, g.edges[edge].more
        row += alphabet


cdef void scan(
    const Graph* g, const int32_t* queue, const int32_t* table, int32_t rows, int32_t alphabet,
    const int32_t* text, int32_t size, int32_t* longest,
) noexcept nogil:
    """Write the longest rule that ends at each place. Most of a text is read in the tabulated states."""
    cdef int32_t i = 0, rank = 0, state, target
    while i < size:
        if rank < rows:
            rank = table[rank * alphabet + text[i]]
            longest[i], i = g.states[queue[rank]].value, i + 1
            continue
        state = queue[rank]
        while i < size and g.states[state].rank >= rows:
            target = follow(g, state, text[i])
            if target or not state:
                state, longest[i], i = target, g.states[target].value, i + 1
            else:
                state = g.states[state].link
        rank = g.states[state].rank
