import pytest

from sjp_audit.drafts import drafts_for


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_files_appear_together_at_the_end_and_others_stay(tmp_path):
    for name in ("a", "mine"):
        (tmp_path / name).write_text("old")
    with drafts_for(tmp_path) as drafts:
        for name in ("a", "b"):
            (drafts / name).write_text("new")
        assert ((tmp_path / "a").read_text(), (tmp_path / "b").exists()) == ("old", False)
    assert contents(tmp_path) == {"a": "new", "b": "new", "mine": "old"}


def test_an_interruption_changes_nothing(tmp_path):
    def interrupted():
        with drafts_for(tmp_path) as drafts:
            (drafts / "a").write_text("half")
            raise KeyboardInterrupt

    (tmp_path / "a").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert contents(tmp_path) == {"a": "old"}
