"""Sentences as counts of words, in Chinese and in languages that use spaces."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np
import rjieba
from scipy.sparse import csr_array

_HAN = "\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U000323af"
_RUN = re.compile(rf"([{_HAN}]+)|([^\W_{_HAN}]+)")


def split_words(sentence: str) -> list[str]:
    runs = _RUN.findall(unicodedata.normalize("NFKC", sentence).lower())
    return [word for chinese, other in runs for word in (rjieba.cut(chinese) if chinese else [other])]


def count_words(sentences: Iterable[str | None], vocabulary: list[str] | None = None) -> tuple[Any, list[str]]:
    """A sparse matrix and the words of its columns. Words outside a given vocabulary are skipped."""
    places = {word: place for place, word in enumerate(vocabulary or ())}
    columns: list[int] = []
    ends = [0]
    for words in (split_words(sentence or "") for sentence in sentences):
        if vocabulary is None:
            columns += [places.setdefault(word, len(places)) for word in words]
        else:
            columns += [places[word] for word in words if word in places]
        ends.append(len(columns))
    entries = (np.ones(len(columns)), np.array(columns, dtype=np.int64), ends)
    return csr_array(entries, shape=(len(ends) - 1, len(places))), list(places)
