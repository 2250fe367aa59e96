"""The one place where a model is asked for scores."""

from sjp_audit.errors import AuditError, ModelError, describe
from sjp_audit.models.base import Model
from sjp_audit.scoring.reply import Reply, read_reply


class Caller:
    """What `ask` returns goes into the cache, so a check on the model belongs in here: a failed call keeps nothing."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._warned_at_load = set(model.warnings)
        self.calls = 0  # Texts.

    def ask(self, texts: list[str]) -> Reply:
        answer = self._predict(texts)
        # A model does not say which text made it warn, so each later answer carries the warning too.
        return read_reply(answer, texts, [each for each in self._model.warnings if each not in self._warned_at_load])

    def _predict(self, texts: list[str]) -> object:
        self.calls += len(texts)
        try:
            return self._model.predict(texts.copy())
        except AuditError:
            raise
        except (Exception, SystemExit) as error:
            raise ModelError(f"The model raised {describe(error)}") from error
