# A history as Python sees it. These classes check their arguments, and the other files trust them.
# Needs: store.pxi, copies.pxi, item.pxi, common/checks.pxd.

cdef enum:
    MOST_STORED = 1 << 26  # symbols in a text, separators included; and codes


@cython.final
cdef class Past:
    """A history's items and grammar, from the values that `arrays` gave. `Joiner` reads and extends it."""

    cdef Store store
    cdef Seeds seeds
    cdef int64_t version  # counts the changes
    cdef int readers  # or -1 while it changes

    def __cinit__(
        self, const int32_t[::1] text not None, const int32_t[::1] rules not None,
        const int32_t[::1] slots not None, int64_t reparsed,
    ):
        cdef Store* h = &self.store
        cdef int32_t i, symbols = 2
        require(0 <= reparsed <= text.shape[0] <= MOST_STORED, "the text's size is out of range")
        require(rules.shape[0] % 2 == 0 and rules.shape[0] <= 4 * text.shape[0], "the rules do not fit")
        require(slots.shape[0] <= 8 * MOST_STORED, "there are too many slots")
        make_room(&h.slots, 1)
        append(&h.slots, ITEM_END)
        extend_by(&h.slots, slots)
        extend_by(&h.text, text)
        extend_by(&h.rules, rules)
        h.reparsed = <int32_t>reparsed
        with nogil:
            check_store(h, 2 * MOST_STORED)
            for i in range(h.text.size):
                symbols = max(symbols, h.text.at[i] + 1)
            count_up_to(h, max(symbols, h.rules.size))
            count_store(h)
            clear_index(&self.seeds.index)

    def __dealloc__(self):
        release_store(&self.store)
        release_index(&self.seeds.index)

    @property
    def items(self):
        return self.store.items

    @property
    def size(self):
        """The symbols of all the items."""
        return self.store.text.size - self.store.items

    @property
    def is_ready(self):
        """Whether `prepare` has nothing to do."""
        cdef const Store* h = &self.store
        return (
            self.readers >= 0 and not is_due(h) and h.indexed_slots == h.slots.size
            and self.seeds.indexed == h.text.size
        )

    def arrays(self):
        """Its text, rules and slots as store.pxi describes them, and the text's size at its last parse."""
        cdef const Store* h = &self.store
        if self.readers < 0:
            raise RuntimeError("this history is in use")
        slots = copied(h.slots.at + 1, h.slots.size - 1)
        return copied(h.text.at, h.text.size), copied(h.rules.at, h.rules.size), slots[slots >= 0], h.reparsed

    def prepare(self, const int32_t[::1] cancelled):
        """Do the work that the last item has left, before the next join. It may be cancelled and resumed."""
        cdef CancelFlag flag = cancel_flag(cancelled)
        cdef Grower g
        memset(&g, 0, sizeof(Grower))
        g.model.cancelled = flag
        self.begin_change()
        try:
            with nogil:
                if is_due(&self.store):
                    reparse_store(&self.store, &g)
                    release_grower(&g)
                update_indexes(&self.store, flag)
                index_seeds(&self.seeds, self.store.text.at, self.store.text.size, flag)
        finally:
            release_grower(&g)
            self.readers = 0

    cdef int begin_change(self) except -1:
        if self.readers:
            raise RuntimeError("this history is in use")
        self.readers, self.version = -1, self.version + 1
        return 0


@cython.final
cdef class Joiner:
    """One thread's memory, to join items of up to `length` codes below `alphabet` with a prepared Past.

    It serves until that changes. It is cancelled as a Workspace is, and then refuses all further calls.
    """

    cdef Joining j
    cdef Seeds seeds
    cdef Past past
    cdef int64_t version, capacity, alphabet
    cdef bint busy, has_join
    cdef const int32_t[::1] cancelled

    def __cinit__(self, Past past not None, int64_t length, int64_t alphabet, const int32_t[::1] cancelled):
        cdef const Store* h = &past.store
        require(0 < length < MOST_STORED and 0 < alphabet <= MOST_STORED, "a size is out of range")
        if not past.is_ready:
            raise RuntimeError("the history has not been prepared")
        self.j.g.model.cancelled, self.cancelled = cancel_flag(cancelled), cancelled
        self.past, self.version, self.capacity, self.alphabet = past, past.version, length, alphabet
        # An item has fewer rules of its own than symbols, and fewer new ones than slots.
        size_tables(&self.j.g.model, 3 * length + rule_count(h), max(2 * <int32_t>alphabet, h.rules.size))

    def __dealloc__(self):
        release_joining(&self.j)
        release_index(&self.seeds.index)

    def join(self, const int32_t[::1] codes not None):
        """The bits that the item adds."""
        cdef int64_t bits
        self.begin(codes)
        try:
            with nogil:
                bits = join_item(&self.j, &self.past.store)
        finally:
            self.past.readers -= 1
        self.busy, self.has_join = False, True
        return in_bits(bits)

    def copied(self, const int32_t[::1] codes not None):
        """How many of the item's symbols lie within copies."""
        cdef int32_t count
        self.begin(codes)
        try:
            with nogil:
                count = copied_symbols(
                    &self.past.store, &self.past.seeds, &self.seeds, self.j.item.at, self.j.item.size - 1,
                    self.j.g.model.cancelled,
                )
        finally:
            self.past.readers -= 1
        self.busy = False
        return count

    def new_rules(self):
        """Those of the last join, as (start in the item, length, bits)."""
        self.check_join()
        cdef const Rule* rules = self.j.g.model.rules
        return [
            (rules[i].start, rules[i].length, in_bits(self.j.prices[i - self.j.first_new]))
            for i in range(self.j.first_new, self.j.g.model.rule_count)
        ]

    def commit(self):
        """Make the last join's item part of the history."""
        self.check_join()
        require(self.past.store.text.size + self.j.item.size <= MOST_STORED, "the history is full")
        self.past.begin_change()
        try:
            commit(&self.j, &self.past.store)
        finally:
            self.past.readers = 0

    cdef int check_join(self) except -1:
        if self.busy or not self.has_join or self.version != self.past.version:
            raise RuntimeError("there is no join with the history as it stands")
        return 0

    cdef int begin(self, const int32_t[::1] codes) except -1:
        cdef Py_ssize_t i
        require(0 < codes.shape[0] <= self.capacity, "the item is empty or too long")
        check_codes(&codes[0], codes.shape[0], <int32_t>self.alphabet)
        if self.version != self.past.version:
            raise RuntimeError("the history has changed; make a new joiner")
        begin_call(&self.busy)
        self.j.item.size, self.has_join = 0, False
        make_room(&self.j.item, codes.shape[0] + 1)
        for i in range(codes.shape[0]):
            append(&self.j.item, 2 * codes[i])
        append(&self.j.item, SEPARATOR)
        self.past.readers += 1
        return 0


cdef int extend_by(Ints* ints, const int32_t[::1] values) except -1:
    make_room(ints, 0)
    return extend(ints, &values[0], <int32_t>values.shape[0]) if values.shape[0] else 0
