# The walk over a tree, from its leaves up.
# Needs: join.pxi, common/checks.pxd, common/hashing.pxd.
#
# A search's candidates share most of their pieces. So the walk of a batch remembers what each node gave, its
# model and its subtree's entries in the ledger, and a later row with the same symbols there copies those.

cdef enum:
    LEAST_LEAF = 4  # that of the default tree
    STEP_INTS = 4


cdef struct Nodes:
    # A tree's layout, in which node i's parts are the nodes from first_part[i] to first_part[i + 1].
    const int64_t* spans
    const int64_t* first_part
    const int64_t* join_of
    int64_t joins


cdef struct Step:
    int32_t node
    int32_t done  # its parts that are on the stack
    int32_t ledger_start  # where its subtree's entries start
    int32_t bucket  # where the memo is to keep it, or -1


cdef struct Recalled:
    const int32_t* text  # the row in which it was grown, or NULL for an empty bucket
    int32_t node
    int32_t saved  # where its model starts in `Memo.saved`. Its entries follow.
    int32_t model_size
    int32_t ledger_size


cdef struct Memo:
    Recalled* buckets  # one piece each: a later one takes the place of an earlier one
    size_t mask
    Ints saved
    Buffer memory


cdef int32_t bucket_of_piece(
    const Memo* memo, const int32_t* piece, int32_t size, int32_t node
) noexcept nogil:
    cdef uint64_t digest = node
    cdef int32_t i
    for i in range(size):
        digest = extend_hash(digest, piece[i])
    return <int32_t>(scramble(digest) & memo.mask)


cdef bint recall(Grower* g, const Nodes* nodes, const Memo* memo, Step* step, double* bits) except -1 nogil:
    """Copy the node's model and prices from an earlier row, if one had the same symbols there."""
    cdef int64_t start = nodes.spans[2 * step.node], size = nodes.spans[2 * step.node + 1] - start
    cdef const int32_t* piece = g.model.text + start
    step.bucket = bucket_of_piece(memo, piece, <int32_t>size, step.node)
    cdef const Recalled* found = &memo.buckets[step.bucket]
    if found.text == NULL or found.node != step.node or memcmp(found.text + start, piece, 4 * size):
        return False
    make_room(&g.records, 1)
    append(&g.records, g.stack.size)
    extend(&g.stack, memo.saved.at + found.saved, found.model_size)
    cdef int32_t at = g.ledger.size
    cdef const Entry* entry
    extend(&g.ledger, memo.saved.at + found.saved + found.model_size, found.ledger_size)
    while at < g.ledger.size:
        entry = <const Entry*>(g.ledger.at + at)
        bits[nodes.join_of[entry.node]] += <double>bits_of(entry) / <double>BIT
        at += ENTRY_INTS + PLACE_INTS * entry.places
    return True


cdef int remember(Grower* g, Memo* memo, const Step* step) except -1 nogil:
    cdef int32_t record = g.records.at[g.records.size - 1]
    cdef int32_t model_size = g.stack.size - record, ledger_size = g.ledger.size - step.ledger_start
    memo.buckets[step.bucket] = Recalled(g.model.text, step.node, memo.saved.size, model_size, ledger_size)
    extend(&memo.saved, g.stack.at + record, model_size)
    if ledger_size:
        extend(&memo.saved, g.ledger.at + step.ledger_start, ledger_size)
    return 0


cdef int grow_leaf(Grower* g, int32_t start, int32_t stop) except -1 nogil:
    """Put a leaf's model on the stack. It is grown on the default tree, and those joins are not priced."""
    cdef int depth = 0
    while <int64_t>LEAST_LEAF << (depth + 1) <= stop - start:
        depth += 1
    return grow_balanced(g, start, stop - start, 0, 0, depth)


cdef int grow_balanced(
    Grower* g, int32_t start, int64_t length, int64_t index, int depth, int deepest
) except -1 nogil:
    if depth == deepest:
        return push_text(g, start + (index * length >> depth), start + ((index + 1) * length >> depth))
    grow_balanced(g, start, length, 2 * index, depth + 1, deepest)
    grow_balanced(g, start, length, 2 * index + 1, depth + 1, deepest)
    return join_top(g, 2)


cdef int check_node(const Nodes* nodes, int32_t node) except -1 nogil:
    """A node's parts must precede it and tile it. The walk checks each node that it enters, and no other."""
    cdef int64_t part, first = nodes.first_part[node], last = nodes.first_part[node + 1]
    cdef int64_t at = nodes.spans[2 * node]
    if first == last:
        return 0
    require(0 <= first < last <= node and 0 <= nodes.join_of[node] < nodes.joins, "parts are missing")
    for part in range(first, last):
        require(at == nodes.spans[2 * part] < nodes.spans[2 * part + 1], "parts must tile their whole")
        at = nodes.spans[2 * part + 1]
    return require(at == nodes.spans[2 * node + 1], "parts must tile their whole")


cdef inline int enter(Grower* g, const Nodes* nodes, int32_t node) except -1 nogil:
    check_node(nodes, node)
    (<Step*>make_room(&g.path, STEP_INTS))[0] = Step(node, 0, g.ledger.size, -1)
    g.path.size += STEP_INTS
    return 0


cdef int grow_subtree(Grower* g, const Nodes* nodes, int32_t root, double* bits, Memo* memo) except -1 nogil:
    """Grow the model of `root`, and price the joins on the way unless `bits` is NULL.

    With a `memo`, the bits must start at 0. The path is a list, since a chain is too deep for recursion.
    """
    cdef Step* step
    cdef int64_t price, first, parts
    g.path.size = 0
    enter(g, nodes, root)
    while g.path.size:
        step = <Step*>(g.path.at + g.path.size) - 1
        first = nodes.first_part[step.node]
        parts = nodes.first_part[step.node + 1] - first
        if not parts:
            grow_leaf(g, <int32_t>nodes.spans[2 * step.node], <int32_t>nodes.spans[2 * step.node + 1])
        elif step.done == parts:
            join_top(g, step.done)
            if bits != NULL:
                price = price_join(&g.model, &g.inherited, &g.known, &g.ledger, step.node, False)
                bits[nodes.join_of[step.node]] = <double>price / <double>BIT
            if step.bucket >= 0:
                remember(g, memo, step)
        elif step.done or memo == NULL or step.node == root or not recall(g, nodes, memo, step, bits):
            step.done += 1
            enter(g, nodes, <int32_t>first + step.done - 1)
            continue
        g.path.size -= STEP_INTS
    return 0


cdef int finish_root(Grower* g) except -1 nogil:
    """Make sure that `g.model` is the one on the stack. A leaf too short for a join has left none."""
    if not g.stack.at[2]:
        merge(g, 1)
        copy_text(&g.model)
    return 0
