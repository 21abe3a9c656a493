# Reuse: tile the forest with the rules at least cost, count again, and drop the rules that do not pay.
# Needs: forest.pxi.

cdef int reuse(Forest* f) except -1 nogil:
    """Afterwards the slots and counts describe a library in which each rule has two calls and a gain."""
    sort_rules(f)
    while True:
        choose_tiles(f)
        write_slots(f)
        if not drop_rules(f):
            return 0


cdef int by_falling_key(const void* a, const void* b) noexcept nogil:
    cdef int64_t first = (<const int64_t*>a)[0], second = (<const int64_t*>b)[0]
    return (first < second) - (first > second)


cdef int sort_rules(Forest* f) except -1 nogil:
    """The most terminals first, then the fewest parameters, and then the latest."""
    cdef int32_t i, token
    cdef int64_t* keys = <int64_t*>emptied(&f.scratch, 2 * <int64_t>f.order.size)
    for i in range(f.order.size):
        token = f.order.at[i]
        keys[i] = rule_of(f, token).terminals << ARITY_BITS | (MOST_ARITY - f.tokens[token].arity)
        keys[i] = keys[i] << 32 | token
    qsort(keys, f.order.size, sizeof(int64_t), by_falling_key)
    for i in range(f.order.size):
        f.order.at[i] = <int32_t>(keys[i] & INT32_MAX)
    return 0


cdef int choose_tiles(Forest* f) except -1 nogil:
    """Give each solver its cheapest tile at the current counts, and forget what belongs to dropped rules.

    A tie goes to the terminal, and else to the latest rule, which may yet gain calls.
    """
    cdef int32_t i, k, v, child, token, chosen, arity, at = 0, kept = 0, solvers = 0
    cdef int64_t cost, log_total = log_of(f.total + 1)
    cdef Solver solver
    cdef Node* node
    cdef Node* nodes = f.nodes
    cdef Token* tokens = f.tokens
    cdef int32_t* matches = f.matches.at
    check_cancelled(f.cancelled)
    for token in range(FREE_TOKENS, f.token_count):
        tokens[token].price = log_total - log_of(max(tokens[token].count, 1))
    for i in range(f.solver_count):
        solver = f.solvers[i]
        if not tokens[solver.owner].live:
            at = solver.stop
            continue
        v, node = solver.node, nodes + solver.node
        chosen = node.symbol if node.symbol >= 0 else ~node.tile
        cost, child = tokens[chosen].price, v + 1
        while child < node.end:
            cost, child = cost + nodes[nodes[child].solver].cost, nodes[child].end
        node.cost, node.tile = cost, ~chosen
        while at < solver.stop:
            token = matches[at]
            arity = tokens[token].arity
            if tokens[token].live:
                cost, matches[kept] = tokens[token].price, token
                for k in range(1, arity + 1):
                    matches[kept + k] = matches[at + k]
                    cost += nodes[nodes[v + matches[kept + k]].solver].cost
                if cost < node.cost or (cost == node.cost and token > chosen >= f.first_rule):
                    node.cost, node.tile, chosen = cost, kept, token
                kept += arity + 1
            at += arity + 1
        f.solvers[solvers], solvers = Solver(v, solver.owner, kept), solvers + 1
    f.solver_count, f.matches.size = solvers, kept
    return 0


cdef int write_slots(Forest* f) except -1 nogil:
    """Write the residual and the bodies by the chosen tiles, and count. A rule with no call is dropped."""
    cdef int32_t i, token, v = 0, kept = 0
    f.slots, f.slot_count = <Slot*>room_for(&f.slot_memory, f.node_count, sizeof(Slot)), 0
    emptied(&f.stack, f.node_count)
    for token in range(f.token_count):
        f.tokens[token].count = 0
    while v < f.length:
        write_tree(f, v)
        v = f.nodes[v].end
    f.residual_size = f.slot_count
    for i in range(f.order.size):
        token = f.order.at[i]
        f.tokens[token].live &= f.tokens[token].count > 0
        if f.tokens[token].live:
            f.tokens[token].count += 1  # a definition spells its name once
            f.order.at[kept], kept = token, kept + 1
            rule_of(f, token).body = f.slot_count
            write_tree(f, rule_of(f, token).root)
    f.order.size, f.total = kept, f.slot_count + kept
    for token in range(FREE_TOKENS):
        f.total -= f.tokens[token].count
        f.tokens[token].count = 0
    return link_slots(f)


cdef void write_tree(Forest* f, int32_t root) noexcept nogil:
    cdef int32_t k, v, tile, token, arity, child, depth = 1, count = f.slot_count
    cdef int32_t* stack = f.stack.at
    cdef const Node* nodes = f.nodes
    stack[0] = root
    while depth:
        v = stack[depth - 1]
        tile = nodes[nodes[v].solver].tile
        token = ~tile if tile < 0 else f.matches.at[tile]
        arity, child = f.tokens[token].arity, v + 1
        f.tokens[token].count += 1
        f.slots[count].node, f.slots[count].token, count = v, token, count + 1
        depth += arity - 1
        for k in range(1, arity + 1):
            if tile < 0:
                stack[depth - k], child = child, nodes[child].end
            else:
                stack[depth - k] = v + f.matches.at[tile + k]
    f.slot_count = count


cdef int link_slots(Forest* f) except -1 nogil:
    """Give each slot its end, and list each rule's calls in the order of the slots."""
    cdef int32_t i, _k, end, calls = 0
    cdef Rule* rule
    cdef Slot* slots = f.slots
    for i in range(f.order.size):
        calls += f.tokens[f.order.at[i]].count - 1
        rule_of(f, f.order.at[i]).calls = calls
    emptied(&f.calls, calls)
    for i in range(f.slot_count - 1, -1, -1):
        end = i + 1
        for _k in range(f.tokens[slots[i].token].arity):
            end = slots[end].end
        slots[i].end = end
        if slots[i].token >= f.first_rule:
            rule = rule_of(f, slots[i].token)
            rule.calls -= 1
            f.calls.at[rule.calls] = i
    return 0


cdef int drop_rules(Forest* f) except -1 nogil:
    """Whether any was dropped. The rules that a dropped one cites gain calls, so they wait for a recount."""
    cdef int32_t i, slot, token
    cdef bint dropped = False
    cdef Rule* rule
    for i in range(f.order.size):
        check_cancelled(f.cancelled)
        token = f.order.at[i]
        rule = rule_of(f, token)
        if rule.spared:
            rule.spared = False
        elif f.tokens[token].count < 3:
            f.tokens[token].live, dropped = False, True
        else:
            measure_gain(f, token)
            if rule.gain <= LEAST_GAIN:
                f.tokens[token].live, dropped = False, True
                for slot in range(rule.body, f.slots[rule.body].end):
                    if f.slots[slot].token >= f.first_rule:
                        rule_of(f, f.slots[slot].token).spared = True
    return dropped


cdef inline int change_count(Forest* f, int32_t token, int32_t change) except -1 nogil:
    """Note the change in the token's tally, and the token in the scratch list."""
    if token >= FREE_TOKENS and change:
        if not f.tokens[token].tally:
            make_room(&f.scratch, 1)
            append(&f.scratch, token)
        f.tokens[token].tally += change
    return 0


cdef int measure_gain(Forest* f, int32_t token) except -1 nogil:
    """Set the rule's gain: the exact rise in the code's length if it were written out at every call."""
    cdef int32_t[MOST_ARITY] times  # per parameter: its uses in the body
    cdef Rule* rule = rule_of(f, token)
    cdef const Slot* slot
    cdef Token* changed
    cdef int32_t i, holes = 0, copies = f.tokens[token].count - 1, stop = f.slots[rule.body].end
    cdef int64_t total = f.total
    f.scratch.size = 0
    memset(times, 0, f.tokens[token].arity * sizeof(int32_t))
    for i in range(rule.body, stop):
        if is_hole(f, f.slots[i].token):
            times[~f.nodes[f.slots[i].node].symbol] += 1
            holes += 1
    if holes > f.tokens[token].arity:
        copies += copy_arguments(f, token, times)
    change_count(f, token, -f.tokens[token].count)
    for i in range(rule.body, stop):
        slot = f.slots + i
        change_count(f, slot.token, -1 if is_hole(f, slot.token) else copies - 1)
    rule.gain = 0
    for i in range(f.scratch.size):
        changed = f.tokens + f.scratch.at[i]
        rule.gain += x_log_x(changed.count) - x_log_x(changed.count + changed.tally)
        total, changed.tally = total + changed.tally, 0
    rule.gain += x_log_x(total) - x_log_x(f.total)
    return 0


cdef int32_t copy_arguments(Forest* f, int32_t token, const int32_t* times) except -1 nogil:
    """Count the copies that writing a rule out makes of repeated arguments, and give its calls among them.

    A call within such an argument copies its own arguments again, and a parameter's copy is a later use.
    The stack holds slots that are copied, each with the times that it would then be written.
    """
    cdef int32_t i, k, at, child, written, weight, depth, extra = 0, first = rule_of(f, token).calls
    cdef int32_t* calls = f.calls.at + first
    cdef int32_t* stack = emptied(&f.stack, 2 * <int64_t>f.slot_count)
    cdef Slot* slots = f.slots
    for i in range(f.tokens[token].count - 1):
        if slots[calls[i]].node < 0:  # it was met within an earlier call's argument
            slots[calls[i]].node = ~slots[calls[i]].node
            continue
        stack[0], stack[1], depth = calls[i], 1, 2
        while depth:
            depth -= 2
            at, written = stack[depth], stack[depth + 1]
            if is_hole(f, slots[at].token):
                change_count(f, f.first_hole + 1 + ~f.nodes[slots[at].node].symbol, written - 1)
            elif slots[at].token != token:
                change_count(f, slots[at].token, written - 1)
            elif written > 1:
                extra, slots[at].node = extra + written - 1, ~slots[at].node
            child = at + 1
            for k in range(f.tokens[slots[at].token].arity):
                weight = written * times[k] if slots[at].token == token else written
                if weight > 1:
                    stack[depth], stack[depth + 1] = child, weight
                    depth += 2
                child = slots[child].end
    return extra
