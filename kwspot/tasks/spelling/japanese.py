"""Japanese. MeCab's dictionary gives the kana that kanji stand for."""

import regex

from kwspot.tasks.spelling.rules import Rewrite, look_up, table
from kwspot.tasks.words import japanese_tagger

_KATAKANA = {code: code + 0x60 for code in range(ord("ぁ"), ord("ゖ") + 1)}
_ROWS = table(
    """アイウエオ= カキクケコ=k ガギグゲゴ=ɡ サシスセソ=s ザジズゼゾ=z タチツテト=t ダヂヅデド=d
    ナニヌネノ=n ハヒフヘホ=h バビブベボ=b パピプペポ=p マミムメモ=m ラリルレロ=r ァィゥェォ=+"""
)
_KANA = {
    kana: consonant + vowel
    for row, consonant in _ROWS.items()
    for kana, vowel in zip(row, "aiueo", strict=True)
} | table(
    """シ=ʃi ジ,ヂ=ɟi チ=tʃi ツ=tsu ヅ=zu フ=fu ヤ=ja ユ=ju ヨ=jo ワ=wa ヰ=i ヱ=e ヲ=o ン=ɴ ヴ=vu
    ャ=+ja ュ=+ju ョ=+jo ッ=Q ー="""
)
# "+" marks a small kana, which replaces the vowel before it; Q doubles the consonant after it.
_JOIN = Rewrite(
    (r"(?<![^aiueoɴ])u\+(?=[aieo])", "w"),
    (r"[aiueo]?\+", ""),
    ("(?<=[ʃɟ])j", ""),
    ("Q([^aiueo])", r"\1\1"),
    ("Q|(?<=u)u", ""),
    ("ɴ(?=[pbm])", "m"),
)
# IPAdic's feature columns.
_KIND, _SOUND = 1, 8
_PROPER_NOUN = "固有名詞"


def ipa(word: str) -> str:
    # A stem cut before a doubled consonant (行っ, of 行った) cannot be said alone.
    if word.endswith("っ") or _has_two_readings(word):
        return ""
    return _read(pronounceable(word))


def pronounceable(word: str) -> str:
    """Katakana, as said: the particle は is ワ."""
    nodes = japanese_tagger()(word)
    if len(nodes) > 1 and not regex.search(r"\p{Han}", word):
        return word.translate(_KATAKANA)
    said = (n.feature[_SOUND] if len(n.feature) > _SOUND else n.surface for n in nodes)
    return "".join(said).translate(_KATAKANA)


def _has_two_readings(word: str) -> bool:
    """Whether only the sentence can tell how the kanji are read, as in 今日 (kyo, konnichi)."""
    if not regex.search(r"\p{Han}", word):
        return False
    analyses = japanese_tagger().nbestToNodeList(word, 6)
    entries = [nodes[0].feature for nodes in analyses if len(nodes) == 1]
    # A name's odd reading of an ordinary word does not count.
    ordinary = [entry for entry in entries if entry[_KIND] != _PROPER_NOUN] or entries
    readings = {_read(entry[_SOUND]) for entry in ordinary if len(entry) > _SOUND}
    return bool(readings - {_read(pronounceable(word))})


def _read(katakana: str) -> str:
    return _JOIN("".join(look_up(katakana, _KANA)))
