# Least-cost assignment by shortest augmenting paths (the Hungarian method in Jonker and Volgenant's
# form). SciPy's would need the GIL, and a call to it costs more than these small problems do.
#
# Needs no other include.

from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from common.buffers cimport Arena, Buffer, open_arena, take, take_items
from common.cancel cimport CancelFlag, check_cancelled


cdef int solve_assignment(
    const double* cost, int32_t rows, int32_t columns, int32_t* column_of,
    Buffer* memory, CancelFlag cancelled,
) except -1 nogil:
    """Give each row its own column; rows ≤ columns, and costs are finite.

    Among equally near columns a free one wins, then the lowest. So a matrix with no negative entry
    and a diagonal of zeros yields the identity, which is why a grammar given itself costs nothing.
    """
    cdef size_t size = (rows + 2 * columns) * sizeof(double) + 3 * columns * sizeof(int32_t)
    cdef Arena arena
    open_arena(&arena, memory, 6, size)
    cdef double* row_price = <double*>take_items(&arena, rows, sizeof(double))
    cdef double* column_price = <double*>take_items(&arena, columns, sizeof(double))
    cdef double* path = <double*>take_items(&arena, columns, sizeof(double))  # the shortest known to each
    cdef int32_t* row_of = take(&arena, columns)
    cdef int32_t* reached_from = take(&arena, columns)
    cdef int32_t* settled = take(&arena, columns)
    cdef const double* costs
    cdef int32_t source, row, column, nearest
    cdef double length, reach, shortest

    for column in range(columns):
        column_price[column] = 0
        row_of[column] = -1

    for source in range(rows):
        for column in range(columns):
            path[column] = INFINITY
            settled[column] = False
        row = source
        reach = row_price[source] = 0
        nearest = -1
        while row >= 0:
            check_cancelled(cancelled)
            costs = cost + <size_t>row * columns
            shortest = INFINITY
            for column in range(columns):
                if settled[column]:
                    continue
                length = reach + costs[column] - row_price[row] - column_price[column]
                if length < path[column]:
                    path[column] = length
                    reached_from[column] = row
                if path[column] < shortest or (
                    path[column] == shortest and row_of[column] < 0 <= row_of[nearest]
                ):
                    shortest = path[column]
                    nearest = column
            reach = shortest
            settled[nearest] = True
            row = row_of[nearest]

        row_price[source] = reach
        for column in range(columns):
            if settled[column] and column != nearest:
                row_price[row_of[column]] += reach - path[column]
                column_price[column] -= reach - path[column]

        while row != source:
            row = row_of[nearest] = reached_from[nearest]
            column_of[row], nearest = nearest, column_of[row]
    return 0
