"""The keys of an endpoint's file."""

from typing import Annotated, Literal, Self

import httpx2
from pydantic import Field, JsonValue, SecretStr, field_validator, model_validator

from sjp_audit.models.judges.settings import Count, QuestionSettings, Table, Text

Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]
_OWN_FIELDS = ("model", "messages", "prompt", "logprobs", "top_logprobs", "stream", "echo")


class EndpointSettings(Table):
    url: Annotated[SecretStr, Field(strict=False)]  # Its query may hold a token.
    api_key_env: Annotated[Text | None, Field(repr=False, exclude=True)] = None  # People paste the key itself here.
    api_key_header: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")] = "Authorization"
    body: Annotated[dict[str, JsonValue], Field(default_factory=dict, repr=False)]
    cache_version: Text | int | None = None  # Lets the answers be cached.
    max_characters: Count | None = None
    concurrency: Annotated[int, Field(gt=0, le=256)] = 4
    timeout: Seconds = 120
    retries: Annotated[int, Field(ge=0)] = 5
    max_wait: Seconds = 120

    @field_validator("url")
    @classmethod
    def _is_a_web_address(cls, given: SecretStr) -> SecretStr:
        try:
            url = httpx2.URL(given.get_secret_value())
        except httpx2.InvalidURL:
            url = httpx2.URL()
        # A password with a slash in it is parsed as a port and a path.
        if url.userinfo or (url.port and "@" in url.path):
            raise ValueError("remove the user name and password, and give the key through `api_key_env`")
        if url.scheme not in ("http", "https") or not url.host or not 0 < (url.port or 1) < 2**16:
            raise ValueError("give an address that starts with http:// or https:// and names a host")
        return given


class OpenAISettings(EndpointSettings, QuestionSettings):
    api: Literal["chat", "completions"] = "chat"
    top_logprobs: Count | None = None

    @model_validator(mode="after")
    def _keys_go_together(self) -> Self:
        if self.api != "chat" and "/chat/completions" in self.url.get_secret_value():
            raise ValueError('`url` is that of the chat route. Give the base, or remove `api = "completions"`')
        if self.system and self.api != "chat":
            raise ValueError('`system` needs `api = "chat"`. Write it into `prompt`')
        if taken := next((name for name in _OWN_FIELDS if name in self.body), None):
            raise ValueError(f"`body.{taken}` would change how the model is asked. Remove it")
        return self


class JsonSettings(EndpointSettings):
    answers: Literal["probabilities", "labels"] = "probabilities"  # JSON does not tell the label 1 from certainty.
    input_key: Text = "texts"
    output_key: Text | None = None
    single_text: bool = False
    texts_per_request: Count = 16
    labels: Annotated[list[Text], Field(min_length=2)] | None = None
