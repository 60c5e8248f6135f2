"""Features that still teach, but from which a subject cannot be pieced together.

A hash hides no word from someone with a dictionary, and no code from someone who can count.
"""

import numpy as np

from foldwise.sorting.constants import BODY, KEYS, MAX_TOKENS, PATTERN, PEOPLE, SERIES, THREAD
from foldwise.sorting.features import NO_KEY, Features
from foldwise.sorting.words import hash_words


def blur(features: Features, secrets: str, *, in_series: bool) -> Features:
    """Without the subject's words, those of `secrets`, and the order of the rest.

    Mail of a series keeps the one key that tells it from its sender's other mail.
    """
    keys, tokens = features.tokens[:KEYS].copy(), features.tokens[KEYS:]
    keys[[PATTERN, THREAD] if in_series else [PATTERN, THREAD, SERIES]] = NO_KEY
    fields, hidden = tokens >> 2 & 3, hash_words(secrets, BODY, MAX_TOKENS // 2)
    body = tokens[(fields == BODY) & ~np.isin(tokens >> 4, hidden >> 4)]
    kept = np.concatenate((keys, tokens[fields == PEOPLE], np.sort(body)))
    return features._replace(packed_tokens=kept.tobytes())
