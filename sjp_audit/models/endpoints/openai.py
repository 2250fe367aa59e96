"""A language model behind an OpenAI-compatible endpoint, as a judge."""

from typing import Any

import httpx2
import numpy as np

from sjp_audit.data.task import Task
from sjp_audit.errors import ModelError
from sjp_audit.models.base import ModelOptions
from sjp_audit.models.endpoints.endpoint import REQUESTS_PER_WORKER, Endpoint
from sjp_audit.models.endpoints.settings import OpenAISettings
from sjp_audit.models.endpoints.top_tokens import drawn_token, label_shares, read_top_tokens
from sjp_audit.models.judges.question import Question
from sjp_audit.statistics.estimate import Floats

_ROUTES = {"chat": "/chat/completions", "completions": "/completions"}
_TOP_LOGPROBS = {"chat": 20, "completions": 5}  # The most that OpenAI's own service allows.
_WHOLE_DISTRIBUTION = 0.999999  # Text Generation Inference refuses a `top_p` of 1.
_NOMINAL_SECONDS_PER_REQUEST = 0.25


class OpenAIEndpoint(Endpoint):
    def __init__(self, settings: OpenAISettings, task: Task, options: ModelOptions) -> None:
        super().__init__(settings, _route(settings), task, options, "OpenAI-compatible endpoint")
        self._settings, self._question = settings, Question(settings, task)
        self._count = settings.top_logprobs or _TOP_LOGPROBS[settings.api]
        self.classes = self._question.labels
        self.texts_per_call = settings.concurrency * REQUESTS_PER_WORKER
        self.provenance |= self._question.provenance
        for sentence in self.warnings:
            self._question.warn(sentence)
        self.warnings = self._question.warnings

    def predict(self, texts: list[str]) -> Floats:
        bodies = [self._body(self._sent(text)) for text in texts]
        return np.array(self._client.post_all(bodies, lambda number, reply: self._shares(reply, texts[number])))

    def nominal_seconds(self, text: str) -> float:
        return _NOMINAL_SECONDS_PER_REQUEST

    def _body(self, text: str) -> dict[str, object]:
        settings = self._settings
        # The sampled token is not used. At any other temperature, some servers would report sharpened probabilities.
        body: dict[str, object] = {"model": settings.model, "temperature": 1, "top_p": _WHOLE_DISTRIBUTION}
        if "max_completion_tokens" not in settings.body:
            body["max_tokens"] = 1
        if settings.api == "chat":
            body |= {"messages": self._question.messages(text), "logprobs": True, "top_logprobs": self._count}
        else:
            body |= {"prompt": self._question.prompt(text), "logprobs": self._count}
        return body | settings.body

    def _shares(self, reply: Any, text: str) -> Floats:
        if (top_tokens := read_top_tokens(reply, self._count)) is None:
            raise ModelError(
                f"{self._client.address} gave no log-probabilities for the first token, but "
                f"{self._client.quote(reply)}. Choose a server and a model that support `logprobs`."
            )
        return label_shares(self._question, top_tokens, text, drawn_token(reply))


def _route(settings: OpenAISettings) -> httpx2.URL:
    """`url` is the base, such as `.../v1`, or already the whole route."""
    url = httpx2.URL(settings.url.get_secret_value())
    base = url.path.rstrip("/").removesuffix(_ROUTES["chat"]).removesuffix(_ROUTES["completions"])
    return url.copy_with(path=base + _ROUTES[settings.api])
