"""The tile coder's kernel: flat buffers in and out, and no GIL while it works.

Workspace checks its arguments, and the included files trust them. README.md defines the method.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcpy

from common.buffers cimport release
from common.cancel cimport cancel_flag, check_cancelled
from common.checks cimport begin_call, require

import numpy as np

include "geometry.pxi"
include "picture.pxi"
include "seeds.pxi"
include "widening.pxi"
include "library.pxi"
include "failures.pxi"
include "matching.pxi"
include "cover.pxi"
include "rules.pxi"
include "uses.pxi"

fill_tables()

MAX_SIDE = 2**15  # see failure_key
MAX_PIXELS = 2**24  # so that the weight of a whole picture fits in 32 bits


cdef struct Tree:
    # The arrays of core.Layout: deeper nodes come first, and the root is last.
    const int64_t* spans
    const int64_t* depths
    const int64_t* first_part
    const int64_t* parts
    Py_ssize_t nodes, joins


cdef int check_image(Py_ssize_t height, Py_ssize_t width, Py_ssize_t channels) except -1:
    require(height > 0 and width > 0 and channels > 0, "an image is empty")
    return require(max(height, width) <= MAX_SIDE and height * width <= MAX_PIXELS, "an image is too large")


cdef int check_box(const int64_t* box, Py_ssize_t height, Py_ssize_t width) except -1:
    return require(
        0 <= box[0] < box[1] <= height and 0 <= box[2] < box[3] <= width,
        "a rectangle is empty, or reaches outside its image",
    )


cdef inline Rect rect_at(const int64_t* box) noexcept nogil:
    return rect_of(<int32_t>box[0], <int32_t>box[1], <int32_t>box[2], <int32_t>box[3])


cdef Tree view_tree(
    const int64_t[:, :, ::1] spans, const int64_t[::1] depths, const int64_t[::1] first_part,
    const int64_t[::1] parts, Py_ssize_t height, Py_ssize_t width,
):
    cdef Tree tree
    cdef Py_ssize_t node, i
    tree.nodes, tree.joins = spans.shape[0], 0
    require(spans.shape[1] == 2 and spans.shape[2] == 2, "spans must have the shape (node, 2, 2)")
    require(0 < tree.nodes == depths.shape[0] == first_part.shape[0] - 1, "the tree's arrays do not match")
    for node in range(tree.nodes):
        check_box(&spans[node, 0, 0], height, width)
        require(0 <= first_part[node] <= first_part[node + 1] <= parts.shape[0], "a node's parts are missing")
        tree.joins += first_part[node] < first_part[node + 1]
        for i in range(first_part[node], first_part[node + 1]):
            require(0 <= parts[i] < node, "parts must precede their whole")
    tree.spans, tree.depths, tree.first_part = &spans[0, 0, 0], &depths[0], &first_part[0]
    tree.parts = &parts[0] if parts.shape[0] else NULL
    return tree


cdef int64_t grow_node(
    Learner* learner, const Tree* tree, Py_ssize_t node, bint distinct, int64_t* total
) except -1 nogil:
    """Add the node's rules, and return their price. `total` gets the cost of the node's parse."""
    cdef Py_ssize_t i, first = tree.first_part[node], count = tree.first_part[node + 1] - first
    cdef Rect* parts = reserve_parts(learner, count)
    check_cancelled(learner.coverer.picture.cancelled)
    for i in range(count):
        parts[i] = rect_at(tree.spans + 4 * tree.parts[first + i])
    total[0] = find_candidates(learner, rect_at(tree.spans + 4 * node))
    cdef int64_t cost = add_rules(learner)
    if node + 1 == tree.nodes or tree.depths[node + 1] != tree.depths[node]:
        end_level(learner)
    elif distinct and count:
        share_with_level(learner)
    return cost


cdef inline double in_bits(int64_t cost) noexcept nogil:
    """The parse and the spellings are separate greedy covers, so their difference may be negative."""
    return <double>max(cost, 0) / <double>BIT


@cython.final
cdef class Workspace:
    """One thread's memory, which grows to fit the images that it is given.

    Setting cancelled[0] from another thread makes a running call raise InterruptedError. Once a call has
    stopped midway, the workspace refuses all further calls.
    """

    cdef Learner learner
    cdef Finder finder
    cdef bint busy
    cdef const int32_t[::1] cancelled

    def __cinit__(self, const int32_t[::1] cancelled not None):
        self.cancelled = cancelled
        self.learner.coverer.picture.cancelled = cancel_flag(cancelled)

    def __dealloc__(self):
        release_learner(&self.learner)
        release(&self.finder.memory)

    def grow(
        self,
        const int32_t[:, :, ::1] image not None,
        const int64_t[:, ::1] parts not None,
        const int64_t[:, ::1] known not None,
    ):
        """One node: the motifs that it adds and their bits, and then its model bits and data bits.

        A row of `parts` is (top, bottom, left, right). A motif's row, as in `known`, also has its weight.
        """
        cdef Py_ssize_t i, height = image.shape[0], width = image.shape[1]
        check_image(height, width, image.shape[2])
        require(parts.shape[1] == 4 and known.shape[1] == 5, "parts need 4 columns, and motifs 5")
        require(known.shape[0] <= MAX_PIXELS, "there are too many motifs")
        for i in range(parts.shape[0]):
            check_box(&parts[i, 0], height, width)
        for i in range(known.shape[0]):
            check_box(&known[i, 0], height, width)
            require(0 <= known[i, 4] < 2**31, "a motif's weight is out of range")

        cdef Learner* learner = &self.learner
        cdef Coverer* c = &learner.coverer
        cdef Rect whole = rect_of(0, <int32_t>height, 0, <int32_t>width)
        cdef int64_t total, cost, model
        cdef Py_ssize_t added
        begin_call(&self.busy)
        with nogil:
            begin_picture(learner, &image[0, 0, 0], whole.bottom, whole.right, image.shape[2])
            reserve_parts(learner, parts.shape[0])
            for i in range(parts.shape[0]):
                learner.parts[i] = rect_at(&parts[i, 0])
            for i in range(known.shape[0]):
                check_cancelled(c.picture.cancelled)
                add_motif(&c.motifs, rect_at(&known[i, 0]), <int32_t>known[i, 4])
                learn(&learner.library, &c.picture, &c.seeds, &c.motifs, <int32_t>i, whole)
            total = find_candidates(learner, whole)
            cost = add_rules(learner)
            added = 2 * learner.rule_count
            model = model_cost(learner) if parts.shape[0] or known.shape[0] else cost
        motifs = rows_of(c.motifs.items, known.shape[0] + added, 5)[known.shape[0]:]
        self.busy = False
        return motifs, in_bits(cost), in_bits(model), in_bits(total - model)

    def walk(
        self,
        const int32_t[:, :, :, ::1] images not None,
        const int64_t[:, :, ::1] spans not None,
        const int64_t[::1] depths not None,
        const int64_t[::1] first_part not None,
        const int64_t[::1] parts not None,
        bint distinct,
        double[:, ::1] bits not None,
        double[::1] root_model_bits not None,
        double[::1] root_data_bits not None,
    ):
        """Profile each image, on a tree given by the arrays of its layout."""
        cdef Py_ssize_t row, node, join, height = images.shape[1], width = images.shape[2]
        check_image(height, width, images.shape[3])
        cdef Tree tree = view_tree(spans, depths, first_part, parts, height, width)
        require(tree.joins == bits.shape[1], "bits must have a column for each join")
        require(
            images.shape[0] == bits.shape[0] == root_model_bits.shape[0] == root_data_bits.shape[0],
            "each array of results must have a row for each image",
        )
        cdef Learner* learner = &self.learner
        cdef int64_t total = 0, cost = 0
        begin_call(&self.busy)
        with nogil:
            for row in range(images.shape[0]):
                begin_picture(
                    learner, &images[row, 0, 0, 0], <int32_t>height, <int32_t>width, images.shape[3]
                )
                join = 0
                for node in range(tree.nodes):
                    cost = grow_node(learner, &tree, node, distinct, &total)
                    if learner.part_count:
                        bits[row, join] = in_bits(cost)
                        join += 1
                if tree.nodes > 1:
                    cost = model_cost(learner)
                root_model_bits[row], root_data_bits[row] = in_bits(cost), in_bits(total - cost)
        self.busy = False

    def explain(
        self,
        const int32_t[:, :, ::1] image not None,
        const int64_t[:, :, ::1] spans not None,
        const int64_t[::1] depths not None,
        const int64_t[::1] first_part not None,
        const int64_t[::1] parts not None,
        bint distinct,
        const uint8_t[::1] wanted not None,
    ):
        """For each node that is flagged in `wanted`, the bits and the uses of each rule that it adds.

        A use is a row of (top, bottom, left, right, orientation, wrong pixels).
        """
        cdef Py_ssize_t node, i, height = image.shape[0], width = image.shape[1]
        check_image(height, width, image.shape[2])
        cdef Tree tree = view_tree(spans, depths, first_part, parts, height, width)
        require(wanted.shape[0] == tree.nodes, "wanted must hold a flag for each node")
        cdef Learner* learner = &self.learner
        cdef Finder* finder = &self.finder
        cdef int64_t total = 0
        cdef dict explained = {}
        begin_call(&self.busy)
        with nogil:
            begin_picture(learner, &image[0, 0, 0], <int32_t>height, <int32_t>width, image.shape[2])
            for node in range(tree.nodes):
                grow_node(learner, &tree, node, distinct, &total)
                if not wanted[node]:
                    continue
                with gil:
                    explained[node] = []
                if learner.rule_count:
                    begin_finding(&learner.coverer)
                for i in range(learner.rule_count):
                    find_uses(finder, &learner.coverer, &learner.rules[i].copy)
                    with gil:
                        uses = rows_of(finder.uses, finder.count, 6)
                        explained[node].append((in_bits(learner.rules[i].price), uses))
        self.busy = False
        return explained


cdef rows_of(const void* structs, Py_ssize_t count, Py_ssize_t fields):
    """An int64 array with a row for each struct, all of whose fields are int32."""
    cdef int32_t[:, ::1] rows = np.empty((count, fields), np.int32)
    if count:
        memcpy(&rows[0, 0], structs, count * fields * sizeof(int32_t))
    return np.array(rows, np.int64)
