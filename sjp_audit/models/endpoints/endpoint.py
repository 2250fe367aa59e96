"""What all endpoints have in common."""

from collections.abc import Sequence

import httpx2

from sjp_audit.data.task import Task
from sjp_audit.errors import ModelError
from sjp_audit.models.base import Gradients, Model, ModelOptions, NoGradients
from sjp_audit.models.endpoints.client import Client
from sjp_audit.models.endpoints.settings import EndpointSettings
from sjp_audit.models.identity import Identity

REQUESTS_PER_WORKER = 16  # In one call. At its end, all wait for the slowest.
_OF_THE_TRANSPORT = {"concurrency", "timeout", "retries", "max_wait"}


class Endpoint(Model):
    noise = 0.05  # A server batches a request with whichever others it has.

    def __init__(
        self, settings: EndpointSettings, url: httpx2.URL, task: Task, options: ModelOptions, kind: str
    ) -> None:
        if options.long_text or options.max_tokens or options.device:
            raise ModelError(
                "`long_text`, `max_tokens` and `device` do not apply to an endpoint. Remove them. "
                "To cut long texts, set `max_characters` in the model's file."
            )
        self._client = Client(settings, url)
        self._limit = settings.max_characters
        self.provenance = {"kind": kind, "url": self._client.address}
        if settings.cache_version is not None:
            self.provenance["cache_version"] = str(settings.cache_version)
            asked = settings.model_dump_json(exclude=_OF_THE_TRANSPORT)
            # The labels are a judge's default words.
            self.identity = Identity([kind, str(url), asked, task.labels], is_declared=True)
        if self._client.is_exposed:
            self.warnings = [f"The cases, and any key, went to {self._client.address} unencrypted."]

    def characters_read(self, texts: Sequence[str]) -> list[int]:
        return [len(self._sent(text)) for text in texts]

    def gradients(self) -> Gradients:
        raise NoGradients("it runs behind an endpoint")

    def describe_reading(self, texts: Sequence[str]) -> str:
        unknown = "Whether the server cuts long texts cannot be seen from outside."
        read = self.characters_read(texts)
        if not (cut := sum(count < len(text) for count, text in zip(read, texts, strict=True))):
            return f"Each test case was sent whole. {unknown}"
        return (
            f"{cut:,} of {len(texts):,} test cases were cut to {self._limit:,} characters as asked, so the model "
            f"never saw {1 - sum(read) / sum(map(len, texts)):.0%} of the text. {unknown}"
        )

    def _sent(self, text: str) -> str:
        return text[: self._limit]
