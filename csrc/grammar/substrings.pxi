# Fits and joins of many substrings of one sequence, for the maximal tree (§B). A fit is kept as the
# record that `store_rules` writes, so that every thread can read it and equal grammars can be told.

cdef int record_substrings(
    Walker* walker, const int32_t* codes, const int64_t* starts, const int64_t* stops, int64_t count,
    size_t* ends,
) except -1 nogil:
    """Substring i's record goes to walker.grammars[ends[i]:ends[i + 1]]."""
    cdef int64_t i
    ends[0] = 0
    for i in range(count):
        load(&walker.inducer, codes + starts[i], NULL, <int32_t>(stops[i] - starts[i]))
        induce(&walker.inducer)
        ends[i + 1] = store_rules(walker, ends[i])
    return 0


cdef double price_recorded(Aligner* aligner, const int32_t* records, const int64_t* join) except -1 nogil:
    """The bits of the grammar at records[join[0]], given those at join[1] and join[2]."""
    cdef Rules whole = recorded_rules(records + join[0])
    cdef Rules[2] parts
    parts[0], parts[1] = recorded_rules(records + join[1]), recorded_rules(records + join[2])
    return price_join(aligner, &whole, parts, 2, False)
