from linked_posts import evaluated

from verimodal.cli.figures import print_evaluation


def rows(count, **more):
    return [
        {"fake": row % 2 == 0, "p": 0.9 if row % 2 == 0 else 0.1, "pictures": [row]} | more
        for row in range(count)
    ]


def test_the_headline_comes_first_and_the_leaking_figure_is_labelled(capsys):
    print_evaluation(evaluated(rows(40, event="st\x1b[2Jorm") + rows(10, seen="picture")))
    printed = capsys.readouterr().out
    assert printed.startswith("Test         40 posts (20 fake)")
    assert "10 test posts share with training: 10 a picture" in printed
    assert "All posts    Leaking: accuracy 1.000" in printed
    assert "\x1b" not in printed


def test_an_inflated_figure_is_marked_on_stdout_too(capsys):
    print_evaluation(evaluated(rows(40, seen="picture"), leaking_headline=True))
    assert "NOT TO BE TRUSTED" in capsys.readouterr().out


def test_no_headline_prints_no_scores(capsys):
    print_evaluation(evaluated(rows(40, seen="picture")))
    printed = capsys.readouterr().out
    assert "No headline figure" in printed
    assert "Scores" not in printed
