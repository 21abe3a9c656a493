# What a fit works on: the program and the expansions of all its rules, as one forest in preorder.
# Needs: tables.pxi, common/cancel.pxd, common/checks.pxd, common/bits.pxi.
#
# A token is a symbol of the pooled code. The terminals come first: seq, nil, and the others in order of first
# appearance, so no result depends on the caller's codes. Then come a parameter's first use, a later use of
# each parameter, and the rules in the order in which they were made.

cdef enum:
    ARITY_BITS = 8
    MOST_ARITY = (1 << ARITY_BITS) - 1  # of a terminal, and also of a rule
    SEQ_CODE = 2
    NIL_CODE = 1 << ARITY_BITS
    FREE_TOKENS = 2  # seq and nil
    LEAST_GAIN = BIT >> 10  # above any rounding error, so a rule that gains exactly nothing is never kept


cdef struct Token:
    int64_t price
    int32_t count  # in the pooled code, or 0 if it is free
    int32_t arity
    int32_t tally  # 0 between steps
    bint live  # false for a rule that was dropped


cdef struct Node:
    int64_t cost  # of its subtree's cheapest tiling
    int32_t symbol  # a terminal's token, or ~k for parameter k
    int32_t end  # the node after its subtree
    int32_t same  # one node for all those with an equal subtree
    int32_t solver  # the node that is matched and tiled in its stead. That is `same`, or else itself.
    int32_t tile  # the place of its chosen match, or else ~token
    int32_t mark


cdef struct Solver:
    int32_t node
    int32_t owner  # the token of the rule whose expansion holds it, or 0 in the program
    int32_t stop  # of its matches, which start where the last solver's stop


cdef struct Rule:
    int32_t root  # of its expansion
    int32_t terminals  # of its expansion
    int32_t body  # its first slot
    int32_t calls  # where the slots that call it start in `Forest.calls`
    int32_t rank  # in the finished library
    bint spared
    int64_t gain


cdef struct Slot:
    # One symbol of the residual or of a body.
    int32_t node
    int32_t token
    int32_t end  # the slot after its arguments


cdef struct Forest:
    Node* nodes  # the program's, and then each rule's
    int32_t node_count
    int32_t length  # of the program
    Solver* solvers  # children before their parents
    int32_t solver_count
    Token* tokens
    int32_t token_count
    int32_t first_hole  # the token of a parameter's first use. A later use of parameter k is k + 1 further.
    int32_t first_rule
    int64_t total  # the sum of all counts
    Rule* rules  # the one with token t is rules[t - first_rule]
    Ints codes  # per terminal
    Ints order  # the live rules' tokens. Each can occur only in those before it.
    Ints matches  # each is a rule's token, and then each argument's distance from the matched node
    Slot* slots  # the residual, and then the bodies in `order`, each in preorder
    int32_t slot_count
    int32_t residual_size
    Ints calls
    Ints stack
    Ints scratch
    Table subtrees
    Table numbers
    Buffer node_memory
    Buffer solver_memory
    Buffer token_memory
    Buffer rule_memory
    Buffer slot_memory
    CancelFlag cancelled


cdef void release_forest(Forest* f) noexcept nogil:
    release(&f.codes.memory)
    release(&f.order.memory)
    release(&f.matches.memory)
    release(&f.calls.memory)
    release(&f.stack.memory)
    release(&f.scratch.memory)
    release(&f.subtrees.memory)
    release(&f.numbers.memory)
    release(&f.node_memory)
    release(&f.solver_memory)
    release(&f.token_memory)
    release(&f.rule_memory)
    release(&f.slot_memory)


cdef inline Rule* rule_of(const Forest* f, int32_t token) noexcept nogil:
    return f.rules + (token - f.first_rule)


cdef inline bint is_hole(const Forest* f, int32_t token) noexcept nogil:
    return f.first_hole <= token < f.first_rule


cdef inline int32_t latest_rule(const Forest* f) noexcept nogil:
    """The token of the last one that is live, or else a lower token."""
    cdef int32_t token = f.token_count - 1
    while not f.tokens[token].live:
        token -= 1
    return token


cdef int check_forest(const int32_t* codes, Py_ssize_t length) except -1 nogil:
    cdef Py_ssize_t i
    cdef int64_t missing = 0
    for i in range(length):
        require(codes[i] >= 0, "a program's codes cannot be negative")
        missing += (codes[i] & MOST_ARITY) - (missing > 0)
    return require(missing == 0, "these codes are no program, since their last tree lacks an argument")


cdef int32_t add_token(Forest* f, int32_t arity, int32_t count) except -1 nogil:
    f.tokens = <Token*>room_for(&f.token_memory, f.token_count + 1, sizeof(Token))
    f.tokens[f.token_count] = Token(0, count, arity, 0, True)
    f.token_count += 1
    f.total += count
    return f.token_count - 1


cdef inline int32_t terminal_of(Forest* f, int32_t code) except -1 nogil:
    cdef int32_t token = set_default(&f.numbers, code, f.token_count)
    if token == f.token_count:
        add_token(f, code & MOST_ARITY, 0)
        make_room(&f.codes, 1)
        append(&f.codes, code)
    return token


cdef int load(Forest* f, const int32_t* codes, int32_t length) except -1 nogil:
    """Start afresh, with this program and no rules."""
    cdef int32_t i
    f.node_count = f.solver_count = f.token_count = f.codes.size = f.order.size = f.matches.size = 0
    f.length, f.total = length, 0
    clear_table(&f.numbers, min(length, 31))
    clear_table(&f.subtrees, min(length, 1 << 14))
    terminal_of(f, SEQ_CODE)
    terminal_of(f, NIL_CODE)
    f.nodes = <Node*>room_for(&f.node_memory, length, sizeof(Node))
    for i in range(length):
        f.nodes[i].symbol = terminal_of(f, codes[i])
        f.nodes[i].tile = ~f.nodes[i].symbol
    f.first_hole = f.token_count
    for i in range(1 + min(length, <int32_t>MOST_ARITY)):
        add_token(f, 0, 0)
    f.first_rule = f.token_count
    return link_nodes(f, length, 0)


cdef int add_rule(Forest* f, const int32_t* pattern, int32_t size, int32_t uses) except -1 nogil:
    """Its count is a guess, until the forest is tiled and counted again."""
    cdef int32_t i, parameters = 0, terminals = 0
    cdef Node* node
    f.nodes = <Node*>room_for(&f.node_memory, <int64_t>f.node_count + size, sizeof(Node))
    for i in range(size):
        node = f.nodes + f.node_count + i
        node.symbol = pattern[i]
        if pattern[i] >= 0:
            node.tile, terminals = ~pattern[i], terminals + 1
        elif ~pattern[i] == parameters:
            node.tile, parameters = ~f.first_hole, parameters + 1
        else:
            node.tile = ~(f.first_hole + 1 + ~pattern[i])
    cdef int32_t token = add_token(f, parameters, uses + 1)
    f.rules = <Rule*>room_for(&f.rule_memory, f.token_count - f.first_rule, sizeof(Rule))
    rule_of(f, token)[0] = Rule(f.node_count, terminals, 0, 0, 0, False, 0)
    make_room(&f.order, 1)
    append(&f.order, token)
    return link_nodes(f, size, token)


cdef int link_nodes(Forest* f, int32_t count, int32_t owner) except -1 nogil:
    """Give the next nodes, which have their symbols, their ends, equals and solvers.

    Equal subtrees of the program share a solver. So do their copies within expansions, but for a root, which
    must not match its own rule. A subtree with a parameter is its own solver.
    """
    cdef int32_t v, child, _k, first = f.node_count
    cdef uint64_t digest
    cdef Node* nodes = f.nodes
    f.node_count += count
    f.solvers = <Solver*>room_for(&f.solver_memory, <int64_t>f.solver_count + count, sizeof(Solver))
    for v in range(f.node_count - 1, first - 1, -1):
        child, digest = v + 1, <uint32_t>nodes[v].symbol
        for _k in range(f.tokens[nodes[v].symbol].arity if nodes[v].symbol >= 0 else 0):
            child, digest = nodes[child].end, extend_hash(digest, nodes[child].same)
        nodes[v].end, nodes[v].same = child, set_default(&f.subtrees, digest, v)
        while not are_equal(nodes, v, nodes[v].same):  # two digests collide
            digest += 1
            nodes[v].same = set_default(&f.subtrees, digest, v)
        nodes[v].solver = v if owner and (v == first or nodes[v].same >= f.length) else nodes[v].same
        if nodes[v].solver == v:
            f.solvers[f.solver_count] = Solver(v, owner, f.matches.size)
            f.solver_count += 1
    return 0


cdef inline bint are_equal(const Node* nodes, int32_t a, int32_t b) noexcept nogil:
    """Of two subtrees whose children have their `same`."""
    cdef int32_t end = nodes[a].end
    if nodes[a].symbol != nodes[b].symbol:
        return False
    a, b = a + 1, b + 1
    while a < end and nodes[a].same == nodes[b].same:
        a, b = nodes[a].end, nodes[b].end
    return a == end
