from judge.problem.draw import SeededDraw


def test_seeded_values_match_release_0_1():
    draw = SeededDraw(7, "rows/default-scale", 3)
    assert (draw.size(1, 100), draw.integer(0, 10**6), draw.number()) == (41, 80414, 0.9060621762620289)


def test_choices_cycle_through_all_options_independently_of_seed():
    choices = [[SeededDraw(seed, "group", index).choice(*"abcde") for index in range(5)] for seed in (1, 2)]
    assert choices[0] == choices[1]
    assert sorted(choices[0]) == list("abcde")
