# Context trees, one after another in two arrays that grow on demand.
#
# Needs no other include.

from libc.stdint cimport int32_t, int64_t

from common.buffers cimport Buffer, reserve
from common.checks cimport require


cdef struct Context:
    # A tree's contexts stand in preorder, from the empty one. Offsets are relative, so a tree can move.
    int32_t symbol  # the symbol that it puts in front of its parent's context
    int32_t size  # of its subtree, itself included
    int32_t first  # its successors are the tree's [first:first + kinds]
    int32_t kinds  # how many distinct symbols follow it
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
    Buffer context_memory, successor_memory


cdef inline int make_room(Store* store, size_t successors) except -1 nogil:
    """Make room for one more context and its successors. The arrays may move."""
    cdef size_t room
    if store.context_count == store.context_room:
        room = 2 * store.context_count + 64
        store.contexts = <Context*>reserve(&store.context_memory, room * sizeof(Context))
        store.context_room = room
    if store.successor_count + successors > store.successor_room:
        room = 2 * store.successor_count + successors
        store.successors = <Successor*>reserve(&store.successor_memory, room * sizeof(Successor))
        store.successor_room = room
    return 0


cdef Model view_model(bytes contexts, bytes successors, int32_t alphabet):
    """A tree from the bytes that `Workspace.fit` gave, checked so that a join can trust it."""
    cdef Model model = Model(<const Context*><const char*>contexts, <const Successor*><const char*>successors)
    cdef const Context* context
    cdef int64_t c, child, count = len(contexts) // sizeof(Context)
    cdef int64_t listed = len(successors) // sizeof(Successor)
    require(count > 0 and model.contexts[0].size == count, "a context tree is cut short, or too long")
    for c in range(listed):
        require(0 <= model.successors[c].symbol < alphabet, "a successor is not in the alphabet")
        require(model.successors[c].count > 0, "a successor's count is not positive")
    for c in range(count - 1, -1, -1):  # children are checked before their parent
        context = &model.contexts[c]
        require(c == 0 or 0 <= context.symbol < alphabet, "a context's symbol is not in the alphabet")
        require(
            context.first >= 0 and 0 < context.kinds <= listed - context.first,
            "a context's successors are not among the tree's",
        )
        require(0 < context.size <= count - c, "a context's subtree reaches outside the tree")
        child = c + 1
        while child < c + context.size:
            child += model.contexts[child].size
        require(child == c + context.size, "a context's subtree reaches outside its parent's")
    return model
