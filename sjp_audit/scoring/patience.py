"""How long a model may stay silent before it counts as hanging."""

from collections.abc import Sequence

_AT_FIRST = 3600  # Seconds. Loading, and some first calls, download or train.
_LATER = 600
_SLOWDOWN = 10


class Patience:
    """Without a `timeout` it goes by the model's own pace, so no model is too slow."""

    def __init__(self, timeout: float | None) -> None:
        self._timeout = timeout
        self._seconds, self._texts, self._characters = 0.0, 0, 0

    @property
    def at_first(self) -> float:
        return self._timeout or _AT_FIRST

    @property
    def lacks_pace(self) -> bool:
        return not (self._timeout or self._texts)

    def seconds_for(self, texts: Sequence[str]) -> float:
        if self._timeout or not self._texts:
            return self.at_first
        # The cost of a model that cuts texts goes by their number, and that of others by their length.
        work = max(len(texts) / self._texts, sum(map(len, texts)) / max(self._characters, 1))
        return round(_LATER + _SLOWDOWN * work * self._seconds)

    def note(self, texts: Sequence[str], seconds: float) -> None:
        self._seconds += seconds
        self._texts += len(texts)
        self._characters += sum(map(len, texts))
