import pytest

from kwspot.tasks.spelling.respell import respell


@pytest.mark.parametrize(
    ("ipa", "spelling"),
    [
        ("ˈt͡ʃʰaːja˧˥", "chaya"),
        ("nʲet", "nyet"),
        ("matʲ", "mat"),
        ("baŋk", "bank"),
        ("bɔ̃", "bon"),
        ("kr̩k", "kerk"),
        ("lɔtːa", "lotta"),
        ("ʔasˈhal", "as-hal"),
        ("taʕallam", "ta-allam"),
        ("ǃa", ""),
    ],
)
def test_ipa_becomes_plain_letters(ipa, spelling):
    assert respell(ipa) == spelling
