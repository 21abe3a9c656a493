import pickle

import numpy as np
import pytest

import compstruct as cs


def spans(tree):
    return tree.join_spans[:, 0].tolist()


def test_the_papers_string_has_31_joins_in_5_levels():
    tree = cs.BalancedTree().tile((128,))
    assert tree.level_widths.tolist() == [8, 16, 32, 64, 128]
    assert tree.level_joins.tolist() == [16, 8, 4, 2, 1]


@pytest.mark.parametrize("leaf", [1, 3, 4])
def test_any_length_is_cut_at_floors_down_to_the_deepest_level_that_fits(leaf):
    for n in [*range(2 * leaf, 70), 1000, 20_001]:
        depth = max(d for d in range(20) if leaf * 2**d <= n)
        expected = [[i * n // 2**d, (i + 1) * n // 2**d] for d in reversed(range(depth)) for i in range(2**d)]
        assert spans(cs.BalancedTree(leaf=leaf).tile((n,))) == expected


def test_an_image_is_cut_into_quadrants_as_deep_as_its_shorter_side_allows():
    assert cs.BalancedTree().tile((64, 64)).level_joins.tolist() == [16, 4, 1]
    assert cs.BalancedTree().tile((33, 70)).join_spans.tolist() == [
        [[0, 16], [0, 35]],
        [[0, 16], [35, 70]],
        [[16, 33], [0, 35]],
        [[16, 33], [35, 70]],
        [[0, 33], [0, 70]],
    ]


def test_an_uneven_tree_groups_its_joins_by_depth():
    tree = cs.Tree.from_sizes([[4, 4], [3, [5, 4], 6], 2])
    assert spans(tree) == [[11, 20], [0, 8], [8, 26], [0, 28]]
    assert tree.level_joins.tolist() == [1, 2, 1]
    assert tree.level_widths.tolist() == [9, 13, 28]


def test_explicit_halves_equal_the_recipe():
    tree = cs.Tree.from_sizes([[4, 4], [4, 4]])
    assert tree == cs.BalancedTree().tile((16,)) == pickle.loads(pickle.dumps(tree))
    assert hash(tree) == hash(cs.BalancedTree().tile((16,)))
    assert tree != cs.Tree.from_sizes([[4, 4], [5, 3]])


def test_trees_of_the_same_joins_differ_if_their_scores_do():
    explicit, recipe = cs.Tree.from_sizes([[4, 4], [4, 5]]), cs.BalancedTree().tile((17,))
    uncut = cs.profile("a" * 17).tree
    assert explicit.to_cuts() == recipe.to_cuts() == uncut.to_cuts()
    assert len({explicit, recipe, uncut}) == 3


def test_a_chain_deeper_than_the_recursion_limit_is_walked_and_saved():
    sizes = 1
    for _ in range(1200):
        sizes = [sizes, 1]
    objective = cs.Objective(tree=cs.Tree.from_sizes(sizes))
    assert cs.profile(np.arange(1201), tree=objective.tree).levels.tolist() == [0] * 1200
    assert cs.Objective.from_json(objective.to_json()) == objective


@pytest.mark.parametrize(
    ("sizes", "message"),
    [([4], "two parts"), ([4, []], "two parts"), ([4, 0], "at least 1"), ([4, 2.5], "whole"), (8, "nested")],
)
def test_bad_sizes_are_refused(sizes, message):
    with pytest.raises((TypeError, ValueError), match=message):
        cs.Tree.from_sizes(sizes)


def test_a_list_that_holds_itself_is_refused():
    sizes = [4]
    sizes.append(sizes)
    with pytest.raises(ValueError, match="contains itself"):
        cs.Tree.from_sizes(sizes)


def test_a_tree_must_cover_its_object():
    with pytest.raises(ValueError, match="covers 8 symbols but the object has 9"):
        cs.profile("abcdefghi", tree=cs.Tree.from_sizes([4, 4]))


def one_join(*parts, whole):
    """The arrays of a root with these parts. Each span is a (start, stop) for each axis."""
    count = len(parts)
    return (
        np.array([*parts, whole]),
        np.array([1] * count + [0]),
        np.array([0] * (count + 1) + [count]),
        np.arange(count),
    )


QUADRANTS = [[rows, columns] for rows in [(0, 4), (4, 8)] for columns in [(0, 4), (4, 8)]]


def test_arrays_that_tile_make_a_tree():
    assert cs.Tree(*one_join([(0, 3)], [(3, 8)], whole=[(0, 8)])) == cs.Tree.from_sizes([3, 5])
    image = cs.Tree(*one_join(*QUADRANTS, whole=[(0, 8), (0, 8)]))
    assert image == cs.BalancedTree(leaf=4).tile((8, 8))
    assert image.part_spans(0).tolist() == np.array(QUADRANTS).tolist()


@pytest.mark.parametrize(
    "parts",
    [
        pytest.param([[(0, 5)], [(3, 8)]], id="overlap"),
        pytest.param([[(0, 3)], [(4, 8)]], id="gap"),
        pytest.param([[(1, 4)], [(4, 8)]], id="late start"),
        pytest.param([[(0, 4)], [(4, 7)]], id="early stop"),
        pytest.param([[(0, 4)], [(3, 7)]], id="an overlap as long as the gap"),
        pytest.param(QUADRANTS[:3], id="a quadrant missing"),
        pytest.param([*QUADRANTS[:3], QUADRANTS[0]], id="a quadrant in place of another"),
        pytest.param([*QUADRANTS[:3], [(3, 8), (4, 8)]], id="a quadrant too tall"),
        pytest.param([*QUADRANTS, [(2, 6), (2, 6)]], id="a fifth on top"),
    ],
)
def test_arrays_whose_parts_overlap_or_leave_gaps_are_refused(parts):
    with pytest.raises(ValueError, match="overlap or leave a gap"):
        cs.Tree(*one_join(*parts, whole=[(0, 8)] * len(parts[0])))
