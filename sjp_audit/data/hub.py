"""Data named as `hf:owner/name[/folder][@revision]`, fetched into Hugging Face's cache."""

import re
from pathlib import Path

from sjp_audit.data.files import COMPRESSIONS, FORMATS
from sjp_audit.errors import DataError
from sjp_audit.progress import on_terminal


class HubFolder:
    """Fetches tables only, so never a loader script, and the training data only on request."""

    def __init__(self, source: str) -> None:
        named = re.fullmatch(r"hf:([\w.-]+/[\w.-]+)((?:/\w[\w.-]*)*)(?:@(.+))?", source)
        if not named:
            raise DataError(f"{source} names no data set. Write hf:owner/name or hf:owner/name@revision.")
        self._source, self._repository, self._revision = source, named[1], named[3]
        self._prefix = f"{named[2]}/".lstrip("/")
        tables = [f"{self._prefix}*{suffix}" for suffix in FORMATS + COMPRESSIONS]
        snapshot = self._fetch(tables, ignore=["train*", "*/train*"])
        self._revision = snapshot.name  # The commit, so that the training data is of the same one.
        self.path = snapshot / self._prefix
        if not self.path.is_dir():
            raise DataError(f"{source} holds no test table. Download the data files yourself and use their folder.")

    def fetch_train(self) -> None:
        self._fetch(
            [f"{self._prefix}{start}[.-]*" for start in ("train", "*/train", "training", "*/training")], ignore=["*.py"]
        )

    def _fetch(self, allow: list[str], ignore: list[str]) -> Path:
        from huggingface_hub import snapshot_download

        try:
            with on_terminal():
                snapshot = snapshot_download(
                    self._repository,
                    repo_type="dataset",
                    revision=self._revision,
                    allow_patterns=allow,
                    ignore_patterns=ignore,
                )
        except Exception as error:  # The hub's, the HTTP client's and the file system's have no common base.
            raise DataError(
                f"{self._source} cannot be fetched ({' '.join(str(error).split())}). Check the name, the revision, "
                "the network and HF_TOKEN, or download the data files yourself and use their folder."
            ) from error
        return Path(snapshot)
