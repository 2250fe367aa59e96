"""What was found in a case is remembered, since every test, round and model asks for it again."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

from sjp_audit.data.cases import Case

Settings = ParamSpec("Settings")
Found = TypeVar("Found")


def once_per_case(find: Callable[Concatenate[Case, Settings], Found]) -> Callable[Concatenate[Case, Settings], Found]:
    """Keeps each case's answer for the latest settings, as long as the case lives.

    An answer is shared, so nobody may change what it says. It must not hold the case, which would then live for ever.
    """
    answers: WeakKeyDictionary[Case, tuple[object, Found]] = WeakKeyDictionary()

    @wraps(find)
    def remembered(case: Case, /, *settings: Settings.args, **named: Settings.kwargs) -> Found:
        asked = (settings, named) if named else settings
        known = answers.get(case)
        if known is None or known[0] != asked:
            known = answers[case] = asked, find(case, *settings, **named)
        return known[1]

    return remembered
