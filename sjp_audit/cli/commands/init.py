import argparse
import re
from pathlib import Path

from sjp_audit.cli.bundle import bundle_folder, bundled_audits
from sjp_audit.cli.settings import user_path
from sjp_audit.errors import AuditError

PURPOSE = "put the audits, an audit.toml and a GitHub Actions workflow into a repository, overwriting nothing"

_STARTER = Path(__file__).parents[1] / "starter"
_WORKFLOW = ".github/workflows/audit.yml"
_SHORT_OPTION = re.compile(rb"""["']--(model|data|baseline)["']""")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", metavar="DIR", type=user_path, nargs="?", default=Path(), help="the repository's root (default: here)"
    )


def run(folder: Path) -> None:
    files = _files()
    rival = _rival_conftest(folder)
    if rival:
        del files["conftest.py"]
    written = _write_missing(folder, files)

    for name, content in files.items():
        if name in written:
            print(f"wrote  {folder / name}")
        else:
            same = _content(folder / name) == content
            print(f"kept   {folder / name} ({'the same as' if same else 'differs from'} the packaged one)")
    if rival:
        print(f"\nNo conftest.py was added, since {rival} defines --model, --data or --baseline too.")
    if rival or _content(folder / "conftest.py") != files["conftest.py"]:
        print("\nThe short options come from the packaged conftest.py, which is not in use here.")
        print("Write --audit-model, --audit-data and --audit-baseline, or set them in audit.toml.")
    if not (folder / ".git").exists():
        print(f"\n{folder.absolute()} is not the root of a git repository, and GitHub finds workflows only there.")
    print(
        "\nNext:\n"
        "1. Name the model and the data in audit.toml, and run: pytest audits/\n"
        "2. Add reports/ to .gitignore: a report quotes your cases.\n"
        f"3. Set the repository variable SJP_AUDIT_SOURCE on GitHub, as {_WORKFLOW} explains."
    )


def _files() -> dict[str, bytes]:
    sources = {f"audits/{file.name}": file for file in bundled_audits().values()} | {
        "conftest.py": bundle_folder() / "conftest.py",
        "audit.toml": _STARTER / "audit.toml",
        _WORKFLOW: _STARTER / "workflow.yml",
    }
    return {name: source.read_bytes() for name, source in sources.items()}


def _rival_conftest(folder: Path) -> Path | None:
    """A conftest.py of the user's tests that ours would break, since pytest refuses an option defined twice."""
    if (folder / "conftest.py").exists():
        return None
    below = (file for depth in (1, 2, 3) for file in sorted(folder.glob("[!.]*/" * depth + "conftest.py")))
    return next((file for file in below if _SHORT_OPTION.search(_content(file))), None)


def _content(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError:
        return b""


def _write_missing(folder: Path, files: dict[str, bytes]) -> list[str]:
    """Writes all the missing files or none, and gives their names."""
    written: list[str] = []
    try:
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            try:
                file = (folder / name).open("xb")
            except FileExistsError:
                continue
            written.append(name)
            with file:
                file.write(content)
    except OSError as error:
        for name in written:
            (folder / name).unlink()
        raise AuditError(
            f"{error.filename or folder} cannot be written: {error.strerror}. No file was added. "
            "Move what is in the way, or name a folder that you can write to."
        ) from error
    return written
