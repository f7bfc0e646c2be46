"""Japanese. MeCab's dictionary gives the kana that kanji stand for."""

from collections.abc import Iterable
from typing import Any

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
# IPAdic's feature columns, and the values that matter here.
_KIND, _FORM, _SOUND = 1, 5, 8
_PROPER_NOUN = "固有名詞"
_BOUND_FORMS = ("未然", "連用タ", "連用テ", "仮定")
_KANJI = regex.compile(r"\p{Han}")


def ipa(word: str) -> str:
    if word.endswith("っ") or (_KANJI.search(word) and not _has_one_reading(word)):
        return ""
    return _read(pronounceable(word))


def pronounceable(word: str) -> str:
    """Katakana, as said: the particle は is ワ."""
    nodes = japanese_tagger()(word)
    if len(nodes) > 1 and not _KANJI.search(word):
        return word.translate(_KATAKANA)
    return _kana(nodes)


def _has_one_reading(word: str) -> bool:
    """Not if only a sentence can tell (今日 is kyo or konnichi), nor for a mere stem (働い)."""
    best, *others = japanese_tagger().nbestToNodeList(word, 6)
    if best[-1].feature[_FORM].startswith(_BOUND_FORMS):
        return False
    # Odd ways to cut the word do not count, nor does a name's reading of an ordinary word.
    rivals = [
        nodes
        for nodes in others
        if [node.surface for node in nodes] == [node.surface for node in best]
        and (nodes[0].feature[_KIND] != _PROPER_NOUN or best[0].feature[_KIND] == _PROPER_NOUN)
    ]
    return len({_read(_kana(nodes)) for nodes in [best, *rivals]}) == 1


def _kana(nodes: Iterable[Any]) -> str:
    said = (node.feature[_SOUND] if len(node.feature) > _SOUND else node.surface for node in nodes)
    return "".join(said).translate(_KATAKANA)


def _read(katakana: str) -> str:
    return _JOIN("".join(look_up(katakana, _KANA)))
