# Where each rule matches, by a trie of the expansions in which a parameter's edge skips a subtree.
# Needs: forest.pxi.

cdef enum:
    OLD_ROOT = 0  # of the rules that have been matched before
    NEW_ROOT = 1


cdef struct State:
    # No edge leads to a root, so 0 stands for no state.
    int32_t symbol  # of the edge that leads here
    int32_t rule  # the token of the rule that ends here, or 0
    int32_t child  # the first by a terminal
    bint branches  # whether `Trie.edges` holds others
    int32_t hole  # the first child by a parameter
    int32_t sibling  # its parent's next child by a parameter


cdef struct Trie:
    State* states
    int32_t size
    Buffer memory
    Table edges
    Ints matches  # a new list is written here, and then swapped with the forest's


cdef void release_trie(Trie* trie) noexcept nogil:
    release(&trie.memory)
    release(&trie.edges.memory)
    release(&trie.matches.memory)


cdef inline uint64_t edge_key(int32_t state, int32_t symbol) noexcept nogil:
    return <uint64_t>state << 32 | <uint32_t>symbol


cdef int insert_rule(Trie* trie, const Forest* f, int32_t state, int32_t token) except -1 nogil:
    cdef int32_t v, symbol, child, root = rule_of(f, token).root
    cdef State* states = <State*>room_for(
        &trie.memory, <int64_t>trie.size + f.nodes[root].end - root, sizeof(State)
    )
    trie.states = states
    for v in range(root, f.nodes[root].end):
        symbol = f.nodes[v].symbol
        states[trie.size] = State(symbol, 0, 0, False, 0, 0)
        if symbol < 0:
            child = states[state].hole
            while child and states[child].symbol != symbol:
                child = states[child].sibling
            if not child:
                states[trie.size].sibling = states[state].hole
                child = states[state].hole = trie.size
        elif not states[state].child:
            child = states[state].child = trie.size
        elif states[states[state].child].symbol == symbol:
            child = states[state].child
        else:
            child, states[state].branches = set_default(&trie.edges, edge_key(state, symbol), trie.size), True
        trie.size += child == trie.size
        state = child
    states[state].rule = token
    return 0


cdef inline int match_at(Trie* trie, const Forest* f, int32_t state, int32_t node) except -1 nogil:
    """List the rules below this root that match at the node. The stack holds the branches yet to be tried."""
    cdef int32_t[MOST_ARITY] bound
    cdef int32_t k, child, v = node, count = 0, depth = 0
    cdef int32_t* stack = f.stack.at
    cdef const Node* nodes = f.nodes
    cdef const State* states = trie.states
    cdef const State* here
    while True:
        here, child = states + state, 0
        if not here.rule:
            child = here.hole
            while child:
                k = ~states[child].symbol
                if k == count or nodes[bound[k]].same == nodes[v].same:
                    stack[depth], stack[depth + 1], stack[depth + 2] = child, v, count
                    depth += 3
                child = states[child].sibling
            if here.child and states[here.child].symbol == nodes[v].symbol:
                child = here.child
            elif here.branches:
                child = entry_of(&trie.edges, edge_key(state, nodes[v].symbol)).value
        elif rule_of(f, here.rule).root != node:
            make_room(&trie.matches, count + 1)
            append(&trie.matches, here.rule)
            for k in range(count):
                append(&trie.matches, bound[k] - node)
        if child > 0:
            state, v = child, v + 1
        elif depth:
            depth -= 3
            state, v, count = stack[depth], stack[depth + 1], stack[depth + 2]
            if ~states[state].symbol == count:
                bound[count], count = v, count + 1
            v = nodes[v].end
        else:
            return 0


cdef int match_rules(Trie* trie, Forest* f, int32_t first_new) except -1 nogil:
    """Add the matches of the rules from this token on, and those of all rules within their expansions."""
    cdef int32_t i, size, start = 0
    cdef Solver* solver
    trie.states, trie.size = <State*>memset(reserve(&trie.memory, 2 * sizeof(State)), 0, 2 * sizeof(State)), 2
    clear_table(&trie.edges, f.order.size)
    for i in range(f.order.size):
        insert_rule(trie, f, NEW_ROOT if f.order.at[i] >= first_new else OLD_ROOT, f.order.at[i])
    emptied(&f.stack, 3 * <int64_t>trie.size)
    emptied(&trie.matches, 0)
    for i in range(f.solver_count):
        check_cancelled(f.cancelled)
        solver = f.solvers + i
        if solver.stop > start:
            size = solver.stop - start
            memcpy(make_room(&trie.matches, size), f.matches.at + start, size * sizeof(int32_t))
            trie.matches.size += size
        if f.nodes[solver.node].end > solver.node + 1:
            match_at(trie, f, NEW_ROOT, solver.node)
            if solver.owner >= first_new:
                match_at(trie, f, OLD_ROOT, solver.node)
        start, solver.stop = solver.stop, trie.matches.size
    f.matches, trie.matches = trie.matches, f.matches
    return 0
