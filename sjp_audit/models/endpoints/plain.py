"""An endpoint that takes texts and gives probabilities or labels, as JSON."""

from typing import Any

import httpx2

from sjp_audit.data.task import Task
from sjp_audit.errors import ModelError
from sjp_audit.models.base import ModelOptions
from sjp_audit.models.endpoints.endpoint import REQUESTS_PER_WORKER, Endpoint
from sjp_audit.models.endpoints.settings import JsonSettings


class JsonEndpoint(Endpoint):
    """The scorer checks the answers, and quotes those it refuses. So only numbers and hidden names get there."""

    def __init__(self, settings: JsonSettings, task: Task, options: ModelOptions) -> None:
        super().__init__(settings, httpx2.URL(settings.url.get_secret_value()), task, options, "JSON endpoint")
        self._settings, self._task = settings, task
        self._per_request = 1 if settings.single_text else options.batch_size or settings.texts_per_request
        self.classes = settings.labels
        self.texts_per_call = self._per_request * settings.concurrency * REQUESTS_PER_WORKER

    def predict(self, texts: list[str]) -> list[object]:
        settings, size = self._settings, self._per_request
        parts = [list(map(self._sent, texts[start : start + size])) for start in range(0, len(texts), size)]
        bodies = [{**settings.body, settings.input_key: part[0] if settings.single_text else part} for part in parts]
        answers = self._client.post_all(bodies, lambda number, reply: self._answers(reply, len(parts[number])))
        return [answer for part in answers for answer in part]

    def _answers(self, reply: Any, count: int) -> list[object]:
        found = self._at_output_key(reply)
        rows = [found] if self._settings.single_text else found
        if not isinstance(rows, list):
            raise self._refuse(found, "is no list with one answer per text", "Name the list's place in `output_key`.")
        if len(rows) != count:
            raise self._refuse(found, f"has {len(rows)} answers for {count} texts", "Return one per text, in order.")
        return list(map(self._label if self._settings.answers == "labels" else self._probabilities, rows))

    def _at_output_key(self, reply: Any) -> Any:
        found, path = reply, self._settings.output_key
        try:
            for step in path.split(".") if path else ():
                found = found[int(step) if isinstance(found, list) else step]
        except (LookupError, TypeError, ValueError):
            raise self._refuse(reply, f"has no `{path}`", "Correct `output_key`.") from None
        return found

    def _label(self, row: Any) -> str:
        if not isinstance(row, str | int):
            raise self._refuse(row, "is no label", 'Correct `output_key`, or remove `answers = "labels"`.')
        return self._name(row)

    def _probabilities(self, row: Any) -> object:
        try:
            if isinstance(row, dict):
                return {self._name(label): _number(value) for label, value in row.items()}
            if isinstance(row, list) and row and isinstance(row[0], dict):  # As a Transformers pipeline gives them.
                return {self._name(each["label"]): _number(each["score"]) for each in row}
            return list(map(_number, row)) if isinstance(row, list) else _number(row)
        except (KeyError, TypeError):
            remedy = 'Correct `output_key` or, if the server gives labels only, set `answers = "labels"`.'
            raise self._refuse(row, "is not probabilities", remedy) from None

    def _name(self, label: object) -> str:
        name = str(label)
        return name if self._task.label_named(name) or name in (self.classes or ()) else self._client.hide(name)

    def _refuse(self, reply: object, fault: str, remedy: str) -> ModelError:
        return ModelError(f"{self._client.address} answered {self._client.quote(reply)}, which {fault}. {remedy}")


def _number(value: Any) -> float:
    if type(value) not in (int, float):
        raise TypeError
    return float(value)
