"""A function with a declared version that notes what it is asked."""

import zlib

import numpy as np

TEXTS = [f"Fictional case {number} from Zürich" for number in range(300)]


def truth(texts):
    return np.array([zlib.crc32(text.encode(errors="surrogatepass")) / 2**32 for text in texts])


class Counted:
    def __init__(self, answer=truth, version="1"):
        self.answer, self.cache_version, self.calls = answer, version, []

    def __call__(self, texts):
        self.calls.append(texts)
        return self.answer(texts)

    @property
    def asked(self):
        return [text for call in self.calls for text in call]
