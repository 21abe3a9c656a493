# The one-fit estimator as Python sees it. These functions check their arguments, and the others trust them.
# Needs: uses.pxi, scales.pxi, refactoring.pxi, common/checks.pxd.

cdef enum:
    MOST_SYMBOLS = 1 << 28


def grammar_uses(const int32_t[::1] symbols not None, const int32_t[::1] starts not None):
    """The arrays of a `RuleUses`, for a grammar as `Lines` describes it."""
    cdef Py_ssize_t count = starts.shape[0] - 2
    cdef int32_t line, i, symbol
    cdef Lines lines
    cdef UseMemory memory = UseMemory(Buffer(NULL, 0), Buffer(NULL, 0))
    cdef Uses uses
    require(0 <= count < symbols.shape[0] < MOST_SYMBOLS, "a grammar needs a residual")
    require(starts[0] == 0 and starts[count + 1] == symbols.shape[0], "the lines do not cover the symbols")
    lines = Lines(&symbols[0], &starts[0], <int32_t>count, 0, 0)
    cdef int64_t[::1] lengths = np.zeros(count + 1, np.int64), cited = np.zeros(count + 1, np.int64)
    for line in range(count + 1):
        require(starts[line] < starts[line + 1] <= symbols.shape[0], "a line is empty")
        for i in range(starts[line], starts[line + 1]):
            symbol = symbols[i]
            require(-line <= symbol < MOST_SYMBOLS, "a symbol is no terminal and no earlier rule")
            lengths[line] += 1 if symbol >= 0 else lengths[~symbol]
            cited[line] += 0 if symbol >= 0 else 1 + cited[~symbol]
            lines.alphabet = max(lines.alphabet, symbol + 1)
        require(max(lengths[line], cited[line]) <= MOST_SYMBOLS, "an expansion is too long")
    lines.length = <int32_t>lengths[count]
    try:
        with nogil:
            list_uses(&lines, &memory, &uses)
        return (
            copied(uses.bits, count, np.int64) / BIT,
            copied(uses.needed, count, np.int32),
            copied(uses.first, count + 1, np.int32),
            copied(uses.at, 3 * <size_t>uses.first[count], np.int32).reshape(-1, 3),
        )
    finally:
        release_use_memory(&memory)


cdef copied(const void* values, size_t count, dtype):
    array = np.empty(count, dtype)
    cdef uint8_t[::1] view = array.view(np.uint8)
    if count:
        memcpy(&view[0], values, view.shape[0])
    return array


@cython.final
cdef class Witnesses:
    """The witnesses of a model's rules, from the arrays of a `RuleUses`, in an object of this length."""

    cdef Uses uses
    cdef Citations citations
    cdef Estimator e
    cdef int64_t length
    cdef bint busy
    cdef int64_t[::1] bits, name_bits
    cdef int32_t[::1] needed, first
    cdef int32_t[:, ::1] at, pairs

    def __cinit__(
        self, const double[::1] bits not None, needed, first, uses, citations,
        const double[::1] name_bits not None, int64_t length,
    ):
        cdef Py_ssize_t rule, i, count = bits.shape[0]
        cdef const Use* use
        # Copies, which no caller can change once they are checked.
        self.needed, self.first = np.array(needed, np.int32), np.array(first, np.int32)
        self.at, self.bits = np.array(uses, np.int32, order="C"), np.zeros(count + 1, np.int64)
        require(
            count == self.needed.shape[0] == self.first.shape[0] - 1 and self.at.shape[1] == 3
            and self.first[0] == 0 and self.first[count] == self.at.shape[0] and 0 < length < INT32_MAX,
            "the arrays of its rules and uses do not match",
        )
        self.length, self.uses = length, Uses(<int32_t>count, &self.bits[0], NULL, &self.first[0], NULL)
        if count:
            self.uses.needed = &self.needed[0]
        if self.at.shape[0]:
            self.uses.at = <Use*>&self.at[0, 0]
        for rule in range(count):
            require(0 <= bits[rule] < 1e12, "a rule's bits must be finite and not negative")
            require(self.needed[rule] > 0, "a rule must need one site or more")
            require(self.first[rule] <= self.first[rule + 1] <= self.at.shape[0], "uses are missing")
            self.bits[rule] = in_units(bits[rule])
            for i in range(self.first[rule], self.first[rule + 1]):
                use = self.uses.at + i
                require(0 <= use.start < use.stop <= length, "a use lies outside the object")
                require(0 <= use.site < self.first[rule + 1] - self.first[rule], "a site is out of range")
                require(
                    i == self.first[rule] or ((use - 1).start <= use.start and (use - 1).stop <= use.stop),
                    "a rule's uses must stand in reading order",
                )
        self.pairs, self.name_bits = np.array(citations, np.int32, order="C"), np.zeros(count + 1, np.int64)
        require(self.pairs.shape[1] == 2 and self.pairs.shape[0] < MOST_SYMBOLS, "a citation is two rules")
        if not self.pairs.shape[0]:
            return
        require(name_bits.shape[0] == count, "with citations, each rule needs the bits of its name")
        self.citations = Citations(<int32_t>self.pairs.shape[0], &self.pairs[0, 0], &self.name_bits[0])
        for i in range(2 * self.citations.count):
            require(0 <= self.citations.pairs[i] < count, "a citation names no rule")
        for rule in range(count):
            require(0 <= name_bits[rule] < 1e12, "a name's bits must be finite and not negative")
            self.name_bits[rule] = in_units(name_bits[rule])

    def __dealloc__(self):
        release_estimator(&self.e)

    def shortest(self):
        """(rule, 2): where each rule's shortest witness starts and stops, or zeros if it has none."""
        cdef int32_t rule
        cdef const Witness* best
        found = np.zeros((self.uses.rule_count, 2), np.int64)
        cdef int64_t[:, ::1] spans = found
        begin_call(&self.busy)
        with nogil:
            start_estimate(&self.e, &self.uses)
            for rule in range(self.uses.rule_count):
                list_witnesses(&self.e, &self.uses, rule)
                if self.e.witness_count:
                    best = shortest(self.e.witnesses, self.e.witness_count)
                    spans[rule, 0], spans[rule, 1] = best.start, best.stop
        self.busy = False
        return found

    def discoveries(self, int64_t joins, index, bint distinct):
        """The rule, the join and the bits of each charge. `index` is a tree's `CutIndex`, or None."""
        cdef CheckedJoins checked = CheckedJoins(self.length, joins, index)
        begin_call(&self.busy)
        with nogil:
            discover(&self.e, &self.uses, &checked.joins, distinct)
            discover_refactorings(&self.e, &self.uses, &self.citations, &checked.joins, distinct)
        rows = copied(self.e.found, 6 * <size_t>self.e.found_count, np.int32).reshape(-1, 6)
        self.busy = False
        return rows[:, 0].astype(np.int64), rows[:, 1].astype(np.int64), rows.view(np.int64)[:, 2] / BIT

    def price_splits(self, const int64_t[::1] cuts not None, Py_ssize_t width):
        """(first cell, cells on the left − 1): the bits of every split of every run of `width` cells."""
        cdef Py_ssize_t i, cells = cuts.shape[0] - 1
        cdef int32_t rule, cited
        cdef Witnessed known
        require(0 < width <= cells < INT32_MAX, "there is no run of that width")
        for i in range(cells):
            require(cuts[i] < cuts[i + 1], "cuts must rise")
        steps = np.zeros((cells - width + 1, width), np.int64)
        cdef int64_t[:, ::1] view = steps
        begin_call(&self.busy)
        with nogil:
            start_estimate(&self.e, &self.uses)
            for rule in range(self.uses.rule_count):
                if self.uses.bits[rule]:
                    list_witnesses(&self.e, &self.uses, rule)
                    add_splits(&self.e, self.uses.bits[rule], &cuts[0], cells, width, &view[0, 0])
            if self.citations.count:
                witness_all(&self.e, &self.uses, &known)
            for i in range(self.citations.count):
                rule, cited = self.pairs[i, 0], self.pairs[i, 1]
                if self.uses.bits[rule]:
                    add_partings(
                        known.of_rule[rule], known.of_rule[cited], self.name_bits[cited],
                        &cuts[0], cells, width, &view[0, 0],
                    )
        self.busy = False
        return np.cumsum(steps, axis=1)[:, : width - 1] / BIT


cdef void add_splits(
    const Estimator* e, int64_t bits, const int64_t* cuts, Py_ssize_t cells, Py_ssize_t width, int64_t* steps
) noexcept nogil:
    """A split pays for a rule if it cuts every witness in its run. `steps` gets differences along a row."""
    cdef const Witness* witnesses = e.witnesses
    cdef int32_t first = 0, stop = 0, low, high
    cdef Py_ssize_t run
    cdef int64_t price
    for run in range(cells - width + 1):
        while first < e.witness_count and witnesses[first].start < cuts[run]:
            first += 1
        while stop < e.witness_count and witnesses[stop].stop <= cuts[run + width]:
            stop += 1
        if first < stop and witnesses[stop - 1].start < witnesses[first].stop:
            low = piece_at(cuts + run, <int32_t>width, witnesses[stop - 1].start)
            high = piece_at(cuts + run, <int32_t>width, witnesses[first].stop - 1)
            price = capped(bits, span_of(shortest(witnesses + first, stop - first)))
            steps[run * width + low] += price
            steps[run * width + high] -= price


cdef void add_partings(
    Stretches citing, Stretches cited, int64_t bits,
    const int64_t* cuts, Py_ssize_t cells, Py_ssize_t width, int64_t* steps,
) noexcept nogil:
    """A split pays for a citation if each of its sides holds a witness of one rule, and none of the other."""
    cdef Stretches left, right
    cdef Py_ssize_t run
    cdef int64_t earliest, latest
    for run in range(cells - width + 1):
        left = within(citing, cuts[run], cuts[run + width])
        right = within(cited, cuts[run], cuts[run + width])
        if not (left.count and right.count):
            continue
        if right.at[0].stop < left.at[0].stop:
            left, right = right, left
        earliest = max(left.at[0].stop, left.at[left.count - 1].start + 1)
        latest = min(right.at[right.count - 1].start, right.at[0].stop - 1)
        if earliest <= latest:
            steps[run * width + piece_at(cuts + run, <int32_t>width, earliest - 1)] += bits
            steps[run * width + piece_at(cuts + run, <int32_t>width, latest)] -= bits
