from verimodal.models.occlusion import strongest_regions, word_weights


def counting(word):
    return lambda texts: [text.count(word) for text in texts]


def test_the_word_that_carries_the_score_is_named_with_its_place():
    (word,) = word_weights("a giant shark here", counting("shark"))
    assert (word.word, word.start, word.end, word.weight) == ("shark", 8, 13, 1)


def test_unspaced_scripts_are_taken_apart():
    assert [word.word for word in word_weights("公路鲨鱼出现", counting("鲨鱼"))] == ["鲨鱼"]


def test_a_long_text_costs_a_bounded_number_of_encodings():
    asked = []
    words = word_weights("word " * 999 + "shark", lambda t: asked.extend(t) or counting("shark")(t))
    assert len(asked) <= 17
    assert words[0].word.endswith("shark")


def test_regions_are_counted_row_by_row():
    (region,) = strongest_regions(2, [0, 0, 0, 0, 0, -0.5, 0, 0, 0])
    assert (region.picture, region.box, region.weight) == (2, (2 / 3, 1 / 3, 1, 2 / 3), -0.5)
