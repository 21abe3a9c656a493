# Context trees, one after another in two arrays that grow on demand.

cdef struct Context:
    # A tree's contexts stand in preorder, from the empty one. Offsets are relative, so a tree can move.
    int32_t symbol  # what it adds to its parent: the one before that context
    int32_t size  # of its subtree, itself included
    int32_t first  # its successors are the tree's [first:first + kinds]
    int32_t kinds
    double context_bits
    double probability_bits


cdef struct Successor:
    int32_t symbol
    int32_t count


cdef struct Model:
    const Context* contexts
    const Successor* successors


cdef struct Store:
    Context* contexts
    Successor* successors
    size_t context_count, context_room
    size_t successor_count, successor_room


cdef void* resized(void* data, size_t size) except NULL nogil:
    data = realloc(data, size)
    if data == NULL:
        with gil:
            raise MemoryError(f"the context coder could not get {size >> 20} MiB; measure a shorter sequence")
    return data


cdef inline int make_room(Store* store, size_t successors) except -1 nogil:
    """For one more context. The contents survive; their addresses may not."""
    cdef size_t room
    if store.context_count == store.context_room:
        room = 2 * store.context_count + 64
        store.contexts = <Context*>resized(store.contexts, room * sizeof(Context))
        store.context_room = room
    if store.successor_count + successors > store.successor_room:
        room = 2 * store.successor_count + successors
        store.successors = <Successor*>resized(store.successors, room * sizeof(Successor))
        store.successor_room = room
    return 0


cdef inline int check_cancelled(const volatile int32_t* cancelled) except -1 nogil:
    if cancelled[0]:
        with gil:
            raise InterruptedError("the computation was cancelled")
    return 0
