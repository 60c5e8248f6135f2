"""What a pretrained model makes of common words: `python -m training.kinds.teacher WORK`.

It writes WORK/words.npz. Through it a word that no example holds gets the weights of the words that mean
much the same, in any of the languages. This step alone needs sentence-transformers, wordfreq and a download.
"""

import sys
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer
from wordfreq import top_n_list

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WORDS = {"en": 20_000, "de": 20_000} | dict.fromkeys(("fr", "es", "it", "pt", "nl"), 14_000)

if __name__ == "__main__":
    common = {word for language, count in WORDS.items() for word in top_n_list(language, count)}
    words = sorted(word for word in common if word.isalpha() and len(word) > 3)
    vectors = SentenceTransformer(MODEL).encode(words, batch_size=512, normalize_embeddings=True)
    np.savez(Path(sys.argv[1], "words.npz"), words=words, vectors=vectors.astype(np.float16))
