import pytest

from app.language.qualifiers import own_words, severities_of, side_of


@pytest.mark.parametrize(
    ("text", "side"),
    [
        ("Left-sided effusion", "left"),
        ("RLL opacity", "right"),
        ("Lingular scar", "left"),
        ("Bibasilar atelectasis", "bilateral"),
        ("Effusions, right more than left", "bilateral"),
        ("Tip in the right atrium", None),
        ("Upright view", None),
    ],
)
def test_side(text, side):
    assert side_of(text) == side


def test_severities():
    assert severities_of("Mild to moderately enlarged") == {"mild", "moderate"}
    assert severities_of("A large effusion") == {"severe"}
    assert severities_of("Enlarged heart") == set()


@pytest.mark.parametrize(
    ("text", "sides"),
    [
        ("Left effusion and right pneumothorax.", ["left", "right"]),
        ("Opacity on the left and a nodule on the right.", ["left", "right"]),
        ("Cardiomegaly with left and right effusions.", [None, "bilateral"]),
        ("Scarring in the left and right apices with emphysema.", ["bilateral", None]),
    ],
)
def test_each_mention_has_its_own_side(labeler, text, sides):
    (sentence,) = labeler.sentences(text)
    assert [side_of(own_words(sentence, m)) for m in sentence.mentions] == sides
