"""How a language writes dates, from its file in `data`."""

import re
from functools import cache

from sjp_audit.perturbations.courts.patterns import NEVER, compiled, initials_ahead
from sjp_audit.perturbations.surface.languages import read_data

YEAR = r"(?:19\d\d|20[0-3]\d)"
_ANY_YEAR = r"(?:1[89]|20)\d\d"
_DAY = r"(?:[12]\d|3[01]|0?[1-9])"
_COLLECTION = r"(?-i:RS|SR|RL|RO|AS|RU|LS|BSG|BLV|RSV|RSVD|RSG|RSF|RSN|RSJU|SAR|sGS)"
_CODES = (
    r"(?-i:[AB][A-Z]{1,2}G|IVG|UVG|KVG|ZPO|StPO|StGB|ZGB|LTF|LAI|LAA|LAVS|LPGA|LAMal|LEtr|LEI|CPC|CPP|OJ|CEDH|EMRK)"
)
_UNITS = r"[%€]|k?m[2²]?\b(?!')|k?g\b|\.-"
_PAGE = r"(?-i:[IV]+) \d|(?:p|pag|S)\. \d|n[°o]\s?\w?\s?\d"


class DatePatterns:
    def __init__(self, language: str) -> None:
        data = read_data(language)["dates"]

        def words(key: str) -> str:
            given = data.get(key, NEVER)
            return f"(?:{given if isinstance(given, str) else '|'.join(given)})"

        self.months: list[str] = [spellings.split("|")[0] for spellings in data["months"]]
        self.month_numbers = {
            name.casefold(): number for number, names in enumerate(data["months"], 1) for name in names.split("|")
        }
        self.ordinals: dict[str, str] = data.get("ordinals", {})
        self.vowel_days: list[int] = data.get("vowel_days", [])
        self.elisions: dict[str, str] = data.get("elisions", {})
        self.month_can_lead: bool = data.get("month_can_lead", False)

        day = rf"(?P<day>{_DAY})(?P<ordinal>{words('ordinal')})?"
        # No word boundary next to a digit, since exports lose spaces: du27octobre1995.
        full, short = words("months"), words("short_months")
        self.month = compiled(rf"{initials_ahead([full, short])}(?<![^\W\d])(?:{full}|(?P<short>{short})\.)(?![^\W\d])")
        self.day_before = compiled(rf"(?<!\d)(?<!\d[.,’\x27]){day}\s{{0,3}}\Z")
        self.day_after = compiled(rf" {day}\b(?![.,:]\d)")
        self.year_after = compiled(rf",?\s{{0,3}}(?P<year>{_ANY_YEAR})(?!\d)")
        self.earlier_day = compiled(rf"(?<![\w/.-]){day}\s?(?:[/–-]|{words('between_days')})\s{{0,3}}\Z")
        self.article = compiled(rf"\b(?:{'|'.join([*self.elisions, *self.elisions.values()]) or NEVER})\Z")
        self.weekday = compiled(rf"\b{words('weekdays')}")
        self.period = compiled(rf"\b{words('period')}\s{{0,3}}\Z")
        self.lateness = compiled(rf"\b{words('lateness')}")

        self.before_year = compiled(rf"\b{words('before_year')}\s{{0,3}}\Z")
        self.after_year = compiled(rf" {words('after_year')}")
        self.decade = compiled(words("decade"))
        self.year_list = compiled(rf"\s?(?:[/–-]|à|{words('between_days')})\s?")
        self.not_before_number = compiled(rf"(?:\b{words('not_before_number')}|[$€£§])\s{{0,3}}\Z")
        self.not_after_year = compiled(rf"\s?(?:{words('units')}|{_UNITS})|,? (?:{_PAGE})")

        dated = rf"\b{words('dated')}\s{{0,3}}\Z"
        title = rf"(?:(?!\b{words('act')}\b|\d{{4}})[^.;:]){{0,160}}?"
        self.dated = compiled(dated)
        article = r"art\. (?:[^.;,]|\.\s(?-i:[\da-z])){1,40}"
        noun = rf"(?:{words('statute')}|{article}\b{words('statute_or_act')})"
        self.statute_before = compiled(rf"\b(?:{noun}\b{title}|{_CODES}\)? ){dated}")
        self.act_before = compiled(rf"\b{words('statute_or_act')}(?: \w+)? {dated}")
        self.subject = compiled(rf",? {words('subject')}\b")
        subject = rf"(?: {words('subject')}\b[^.;()\d]{{0,200}})?"
        self.collection = compiled(rf"{subject}\s?[(\[][^()\d]{{0,40}}\b{_COLLECTION}\b")
        self.in_force = compiled(rf"\b{words('in_force')}\s{{0,3}}\Z")
        self.in_force_after = compiled(rf" {words('in_force_after')}")


IN_DIGITS = (
    re.compile(
        rf"(?=\d)(?<![\w./])(?P<day>{_DAY})(?P<mark>[./])\s?(?P<month>\d\d?)(?P=mark)\s?"
        rf"(?P<year>{_ANY_YEAR})(?!\d|[./]\d)"
    ),
    re.compile(r"(?P<day>[0-3]\d)(?<![\w./-]..)\.(?P<month>[01]\d)\.(?P<year>\d\d)(?!\d|[./]\d)"),
    re.compile(rf"(?P<year>{YEAR})(?<![\w./-]....)-(?P<month>[01]\d)-(?P<day>[0-3]\d)(?![\d-])"),
)


@cache
def date_patterns(language: str) -> DatePatterns:
    return DatePatterns(language)
