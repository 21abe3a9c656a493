# The decodable coder's prices: the bits of the messages that decodable/messages.py writes, counted without
# writing them. That file defines the format. Terms are added in the order in which it writes them.
#
# Needs alignment.pxi and edit_price.pxi.

from libc.math cimport ldexp, log2
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcmp, memset

from common.buffers cimport Arena, Buffer, open_arena, take
from common.cancel cimport check_cancelled
from common.hashing cimport extend_hash, scramble, table_slots
from grammar.rules cimport Pricer, Rules, body, body_length


cdef enum:
    SHORTEST_BODY = 2
    MOST_SHIFT = 10
    UNNAMED = -0x7FFFFFFF  # in a source: a rule that the whole has no name for yet

cdef enum Mode:
    AFRESH
    COPIED
    EDITED


cdef struct Urn:  # an adaptive model, in which each choice weighs 1 + 2 × its draws
    int64_t size
    int64_t draws


cdef struct SymbolModel:  # one urn for the terminals and for the rules defined so far
    Urn urn
    int32_t* terminal_draws  # per code
    int32_t* rule_draws


cdef struct Library:  # the parts' rules in one list, equal ones once; they cite each other by their entries
    int32_t count
    int32_t* start  # as in `Rules`
    int32_t* symbol
    int32_t* table  # a hash table of the entries, by their bodies; -1 is empty
    size_t slots
    int32_t* first_rule  # per part: where its rules begin in `entry_of`
    int32_t* entry_of
    int32_t* became  # per entry: the whole's name for it, or UNNAMED
    int32_t* came_from  # per rule of the whole: ~ its source's entry, or else its own name


cdef struct MessagePrice:
    EditPrice* alignment  # proposes each rule's source, and lends its table of zeros per code
    Buffer memory


cdef inline int32_t number_bits(int64_t value) noexcept nogil:
    """Elias's gamma code, from 0."""
    cdef int32_t digits = 0
    while (value + 1) >> digits:
        digits += 1
    return 2 * digits - 1


cdef inline int32_t signed_bits(int64_t value) noexcept nogil:
    return number_bits(2 * value if value >= 0 else -2 * value - 1)


cdef inline double draw(Urn* urn, int32_t* earlier) noexcept nogil:
    """The bits of a choice that has been drawn earlier[0] times."""
    cdef double bits = log2(<double>(urn.size + 2 * urn.draws) / (1 + 2 * <int64_t>earlier[0]))
    earlier[0] += 1
    urn.draws += 1
    return bits


cdef inline double draw_symbol(SymbolModel* model, int32_t symbol) noexcept nogil:
    return draw(&model.urn, model.terminal_draws + symbol if symbol >= 0 else model.rule_draws + ~symbol)


cdef inline void add_symbols(
    double* bits, SymbolModel* model, const int32_t* symbols, int32_t n, int32_t shortest
) noexcept nogil:
    cdef int32_t i
    bits[0] += number_bits(n - shortest)
    for i in range(n):
        bits[0] += draw_symbol(model, symbols[i])


cdef inline int32_t alphabet_of(const int32_t* symbols, int32_t n) noexcept nogil:
    """The least number above all the terminals."""
    cdef int32_t i, largest = -1
    for i in range(n):
        largest = max(largest, symbols[i])
    return largest + 1


cdef int price_grammar_message(
    MessagePrice* price, const Rules* rules, const int32_t* residual, int32_t length, double* model_bits,
    double* data_bits,
) except -1 nogil:
    """The two parts of `write_grammar`. What a sequence without rules needs too counts as data."""
    cdef int32_t i, r
    cdef int32_t alphabet = max(
        alphabet_of(rules.symbol, rules.start[rules.count]), alphabet_of(residual, length)
    )
    cdef Arena arena
    open_arena(&arena, &price.memory, 1, rules.count * sizeof(int32_t))
    cdef SymbolModel model = SymbolModel(Urn(alphabet, 0), price.alignment.number, take(&arena, rules.count))
    memset(model.rule_draws, 0, rules.count * sizeof(int32_t))

    data_bits[0] = number_bits(alphabet - 1) + number_bits(rules.count > 0)
    model_bits[0] = number_bits(rules.count - 1) if rules.count else 0
    for r in range(rules.count):
        add_symbols(model_bits, &model, body(rules, r), body_length(rules, r), SHORTEST_BODY)
        model.urn.size += 1
    add_symbols(data_bits, &model, residual, length, 1)

    forget_terminals(rules, model.terminal_draws)
    for i in range(length):
        model.terminal_draws[max(residual[i], 0)] = 0
    return 0


cdef int32_t* slot_of(const Library* library, const int32_t* symbols, int32_t n) noexcept nogil:
    """The slot that holds the entry with this body, or else the empty one where it belongs."""
    cdef uint64_t digest = 1
    cdef int32_t i, entry
    for i in range(n):
        digest = extend_hash(digest, symbols[i])
    cdef size_t slot = scramble(digest) & (library.slots - 1)
    while True:
        entry = library.table[slot]
        if entry < 0 or (
            library.start[entry + 1] - library.start[entry] == n
            and memcmp(library.symbol + library.start[entry], symbols, n * sizeof(int32_t)) == 0
        ):
            return library.table + slot
        slot = (slot + 1) & (library.slots - 1)


cdef void fill_library(Library* library, const Rules* parts, int32_t count) noexcept nogil:
    cdef int32_t i, j, length, listed = 0
    cdef int32_t* shared
    cdef int32_t* slot
    memset(library.table, 0xFF, library.slots * sizeof(int32_t))
    library.count = library.start[0] = 0
    for i in range(count):
        library.first_rule[i] = listed
        for j in range(parts[i].count):
            length, shared = body_length(&parts[i], j), library.symbol + library.start[library.count]
            rename(body(&parts[i], j), length, library.entry_of + listed, shared)
            slot = slot_of(library, shared, length)
            if slot[0] < 0:
                slot[0], library.became[library.count] = library.count, UNNAMED
                library.start[library.count + 1] = library.start[library.count] + length
                library.count += 1
            library.entry_of[listed + j] = slot[0]
        listed += parts[i].count


cdef inline int32_t source_body(const Library* library, int32_t entry, int32_t* out) noexcept nogil:
    """Write an entry's body in the whole's names. Returns its length."""
    cdef int32_t i, symbol, length = library.start[entry + 1] - library.start[entry]
    for i in range(length):
        symbol = library.symbol[library.start[entry] + i]
        out[i] = symbol if symbol >= 0 else library.became[~symbol]
    return length


cdef int32_t copied_entry(
    const Library* library, const int32_t* symbols, int32_t n, int32_t* scratch
) noexcept nogil:
    """The entry of which this body of the whole is a copy, or -1."""
    cdef int32_t i
    for i in range(n):
        scratch[i] = symbols[i] if symbols[i] >= 0 else library.came_from[~symbols[i]]
    cdef int32_t entry = slot_of(library, scratch, n)[0]
    if entry < 0:
        return -1
    source_body(library, entry, scratch)
    return entry if memcmp(scratch, symbols, n * sizeof(int32_t)) == 0 else -1


cdef double flag_bits(int32_t places, int32_t same) noexcept nogil:
    """The bits that say how many of the places are the same, and which: log2((places + 1)·C(places, same)).

    The product is exact up to 2⁵³. Only such small ones can tie with the cost that they are compared to.
    """
    if places >= 1024:
        return places
    cdef int32_t i, scale = 0
    cdef double ways = places + 1
    for i in range(min(same, places - same)):
        ways = ways * (places - i) / (i + 1)
        if ways > 1e300:
            ways, scale = ldexp(ways, -512), scale + 512
    return log2(ways) + scale


cdef bint editing_pays(
    const int32_t* symbols, int32_t n, const int32_t* source, int32_t m, double symbol_bits,
    double source_bits, int32_t* best_shift,
) noexcept nogil:
    """Find the best place for the source, and whether editing it there looks cheaper than writing afresh."""
    cdef int32_t i, turn, shift, matches, same = -1, places = 0
    for turn in range(2 * MOST_SHIFT + 1):
        shift = -(turn + 1) // 2 if turn % 2 else turn // 2  # 0, -1, 1, -2, …: the first of the best wins
        if -m < shift < n:
            matches = 0
            for i in range(max(0, shift), min(n, m + shift)):
                matches += symbols[i] == source[i - shift]
            if matches > same:
                same, best_shift[0] = matches, shift
    shift = best_shift[0]
    for i in range(max(0, shift), min(n, m + shift)):
        places += source[i - shift] != UNNAMED
    cdef double cost = source_bits + signed_bits(shift) + signed_bits(n - m) + flag_bits(places, same)
    return cost < same * symbol_bits + number_bits(n - SHORTEST_BODY)


cdef double price_rules_message(
    MessagePrice* price, const Rules* whole, const Rules* parts, int32_t count, bint sparse
) except -1 nogil:
    """The bits of `write_rules`: the whole's rules, for a reader who has those of its `count` parts."""
    cdef EditPrice* alignment = price.alignment
    if whole.count == 0:
        return 0
    price_edits(alignment, whole, parts, count, sparse)

    cdef int32_t i
    cdef size_t rules = 0, symbols = 0, n = whole.count
    for i in range(count):
        rules += parts[i].count
        symbols += parts[i].start[parts[i].count]
    cdef size_t longest = max(symbols, <size_t>whole.start[n])
    cdef Library library
    library.slots = table_slots(2 * rules)
    cdef size_t size = 4 * rules + 1 + symbols + longest + library.slots + count + 2 * n
    cdef Arena arena
    open_arena(&arena, &price.memory, 10, size * sizeof(int32_t))
    library.start, library.symbol = take(&arena, rules + 1), take(&arena, symbols)
    library.table, library.first_rule = take(&arena, library.slots), take(&arena, count)
    library.entry_of, library.became = take(&arena, rules), take(&arena, rules)
    library.came_from = take(&arena, n)
    cdef int32_t* source = take(&arena, longest)
    cdef int32_t* source_draws = <int32_t*>memset(take(&arena, rules), 0, rules * sizeof(int32_t))
    cdef int32_t* rule_draws = <int32_t*>memset(take(&arena, n), 0, n * sizeof(int32_t))
    fill_library(&library, parts, count)

    cdef int32_t known = alphabet_of(library.symbol, library.start[library.count])
    cdef int32_t alphabet = max(known, alphabet_of(whole.symbol, whole.start[n]))
    cdef SymbolModel model = SymbolModel(Urn(alphabet, 0), alignment.number, rule_draws)
    cdef Urn modes = Urn(3 if library.count else 1, 0), sources = Urn(library.count, 0)
    cdef Urn follows = Urn(2, 0), differs = Urn(2, 0)
    cdef int32_t[3] mode_draws = [0, 0, 0]
    cdef int32_t[2] follow_draws = [0, 0], differ_draws = [0, 0]
    cdef double bits = number_bits(n - 1) + number_bits(alphabet - known)
    cdef const int32_t* own
    cdef int32_t r, part, entry, length, facing, source_length = 0, shift = 0, expected = 0
    cdef Mode mode

    for r in range(whole.count):
        check_cancelled(alignment.cancelled)
        own, length, part = body(whole, r), body_length(whole, r), alignment.source_part[r]
        entry = copied_entry(&library, own, length, source)
        mode = COPIED if entry >= 0 else AFRESH
        if entry < 0 and part >= 0:
            entry = library.entry_of[library.first_rule[part] + alignment.source_rule[r]]
            source_length = source_body(&library, entry, source)
            if editing_pays(
                own, length, source, source_length, log2(model.urn.size), log2(library.count), &shift
            ):
                mode = EDITED

        bits += draw(&modes, &mode_draws[<int>mode])
        library.came_from[r] = ~r if mode == AFRESH else ~entry
        if mode == AFRESH:
            add_symbols(&bits, &model, own, length, SHORTEST_BODY)
        else:
            bits += draw(&follows, &follow_draws[entry == expected])
            if entry != expected:
                bits += draw(&sources, &source_draws[entry])
            if mode == COPIED or library.became[entry] == UNNAMED:
                library.became[entry] = ~r
            expected = entry + 1
        if mode == EDITED:
            bits += signed_bits(shift)
            bits += signed_bits(length - source_length)
            for i in range(length):
                facing = source[i - shift] if 0 <= i - shift < source_length else UNNAMED
                if facing != UNNAMED:
                    bits += draw(&differs, &differ_draws[own[i] != facing])
                if own[i] != facing:
                    bits += draw_symbol(&model, own[i])
        model.urn.size += 1
    forget_terminals(whole, model.terminal_draws)
    return bits


cdef double price_message_densely(
    void* price, const Rules* whole, const Rules* parts, int32_t count
) except -1 nogil:
    return price_rules_message(<MessagePrice*>price, whole, parts, count, False)


cdef Pricer message_pricer(MessagePrice* price) noexcept nogil:
    """This price as a Pricer."""
    return Pricer(price_message_densely, price)
