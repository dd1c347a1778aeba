from judge.util.nested import iterate_leaves, map_nested


def test_leaves_come_with_their_keys_in_sorted_order():
    assert list(iterate_leaves({"b": (1, [2]), "a": 3})) == [(("a",), 3), (("b", 0), 1), (("b", 1, 0), 2)]


def test_mapping_preserves_shared_objects():
    shared = [1]
    copy = map_nested(str, {"first": shared, "second": (shared,)})
    assert copy == {"first": ["1"], "second": (["1"],)}
    assert copy["first"] is copy["second"][0]
