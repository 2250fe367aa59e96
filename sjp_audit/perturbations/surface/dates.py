"""All of a case's dates moved by one offset: a few whole weeks, or one calendar year."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from functools import partial

from sjp_audit.data.cases import Case
from sjp_audit.perturbations.courts.patterns import ending_at
from sjp_audit.perturbations.edit import Replacement
from sjp_audit.perturbations.surface.date_finding import Dates, Mention, find_dates
from sjp_audit.perturbations.surface.date_patterns import DatePatterns, date_patterns
from sjp_audit.perturbations.surface.languages import language_of, read_data
from sjp_audit.perturbations.surface.option import Option, Part

_MOST_WEEKS = 8
_MOST_WEEKS_BESIDE_MONTHS = 2  # "In May" stays as it is, which is true of its middle for two weeks either way.
_PLAIN_YEAR = 2001  # For a text that gives no year at all.

Days = list[tuple[Mention, date]]


def dates(case: Case) -> list[Option]:
    """Each option is a single part: moving only some dates would change the facts."""
    if not (language := language_of(case)):
        return []
    patterns = date_patterns(language)
    if patterns.lateness.search(case.text):
        return []
    found = find_dates(case.text, patterns)
    try:
        days = list(_placed(found.own))
    except ValueError:  # The text has a 31 June.
        return []
    if found.has_unclear_day or not found.own:
        return []
    reforms = _reforms(case.text, found.own)
    weeks = [] if _counts_in_months(case.text, days, patterns) else _week_offsets(days, reforms)
    years = _year_offsets(case.text, found, days, reforms, patterns)
    # Weeks and years are drawn equally often.
    return [
        *(
            Option(_describe(count, "week"), partial(_by_weeks, case.text, days, count, patterns), 1 / len(weeks))
            for count in weeks
        ),
        *(Option(_describe(count, "year"), partial(_by_years, found.own, count), 1 / len(years)) for count in years),
    ]


def _describe(count: int, unit: str) -> str:
    return f"all dates {abs(count)} {unit}{'s' if abs(count) > 1 else ''} {'later' if count > 0 else 'earlier'}"


def _placed(mentions: list[Mention]) -> Iterator[tuple[Mention, date]]:
    """A date without a year takes that of the nearest one that has, and a month stands for its middle."""
    dated = [mention for mention in mentions if mention.month]
    earlier: Mention | None = None
    later = (mention for mention in dated if mention.year)
    upcoming = next(later, None)
    for mention in dated:
        if mention is upcoming:
            earlier, upcoming = mention, next(later, None)
        near = min(filter(None, (earlier, upcoming)), key=lambda each: abs(each.start - mention.start), default=None)
        yield mention, date((near and near.year) or _PLAIN_YEAR, mention.month or 1, mention.day or 15)


def _reforms(text: str, mentions: list[Mention]) -> list[date]:
    """Those that bear on the case, and that a shift of its dates could cross."""
    years = {year for year in (_PLAIN_YEAR, *(mention.year for mention in mentions)) if year}
    near = [
        each for each in read_data("reforms")["reforms"] if any(abs(each["day"].year - year) <= 1 for year in years)
    ]
    lowered = text.lower()
    named = {words for words in {each.get("if_named", "") for each in near} if re.search(words, lowered)}
    return [each["day"] for each in near if each.get("if_named", "") in named]


def _crosses(reforms: list[date], old: date, new: date) -> bool:
    return any((old < day) != (new < day) for day in reforms)


def _counts_in_months(text: str, days: Days, patterns: DatePatterns) -> bool:
    """A pension begins on the first of a month and a lease ends on the last, so these cannot move to the 12th."""
    edges = (mention for mention, day in days if 1 in (day.day, (day + timedelta(days=1)).day))
    return any(ending_at(patterns.period, text, mention.start, reach=20) for mention in edges)


def _week_offsets(days: Days, reforms: list[date]) -> list[int]:
    """Whole weeks keep weekdays and time limits. No date leaves its year, so every bare year stays true."""
    months = {(day.year, day.month) for mention, day in days if not mention.day}
    exact = {day for mention, day in days if mention.day}

    def fits(old: date, new: date) -> bool:
        keeps_month = old.month == new.month or months.isdisjoint({(old.year, old.month), (new.year, new.month)})
        return old.year == new.year and keeps_month and not _crosses(reforms, old, new)

    most = (_MOST_WEEKS_BESIDE_MONTHS if months else _MOST_WEEKS) if exact else 0
    offsets = (sign * size for size in range(1, most + 1) for sign in (1, -1))
    return [count for count in offsets if all(fits(day, day + timedelta(weeks=count)) for day in exact)]


def _year_offsets(text: str, found: Dates, days: Days, reforms: list[date], patterns: DatePatterns) -> list[int]:
    if found.has_unclear_year or not any(mention.year_at for mention in found.own):
        return []
    distinct = {day for _, day in days}
    if any((day.month, day.day) == (2, 29) for day in distinct) or patterns.weekday.search(text):
        return []
    distinct |= {date(mention.year, 7, 1) for mention in found.own if mention.year and not mention.month}
    return [
        count
        for count in (1, -1)
        if not any(_crosses(reforms, day, day.replace(year=day.year + count)) for day in distinct)
    ]


def _by_years(mentions: list[Mention], count: int) -> list[Part]:
    years = ((mention.year_at, str(mention.year + count)) for mention in mentions if mention.year and mention.year_at)
    return [tuple(Replacement(start, end, year[start - end :]) for (start, end), year in years)]


def _by_weeks(text: str, days: Days, count: int, patterns: DatePatterns) -> list[Part]:
    replacements: list[Replacement] = []
    following: tuple[date, bool] | None = None
    for mention, old in reversed(days):
        if not mention.day_at:
            continue
        new = old + timedelta(weeks=count)
        start, end = mention.day_at
        month = text[slice(*mention.month_at)] if mention.month_at else ""
        in_digits = month.isdigit() if month or not following else following[1]
        is_padded = text[start] == "0" or (month.isdigit() and len(month) == end - start == 2)
        day = str(new.day).zfill(2 if is_padded else 1) + ("" if month.isdigit() else _ordinal(mention, new, patterns))
        if mention.month_at and new.month != old.month:
            replacements.append(Replacement(*mention.month_at, _month(month, new, patterns)))
        elif not mention.month_at and following and following[0].month != new.month:
            # "Du 19 au 23 mars" now spans two months.
            day += (
                f"{'' if day.endswith('.') else '.'}{new.month}." if in_digits else f" {patterns.months[new.month - 1]}"
            )
        replacements.append(Replacement(start, end + len(mention.ordinal), day))
        replacements += _article(text, start, new, patterns)
        following = new, in_digits
    return [tuple(each for each in replacements if each.text != text[each.start : each.end])]


def _ordinal(mention: Mention, new: date, patterns: DatePatterns) -> str:
    if not patterns.ordinals:
        return mention.ordinal
    if "other" not in patterns.ordinals:
        return patterns.ordinals.get(str(new.day), "")
    return mention.ordinal and patterns.ordinals.get(str(new.day), patterns.ordinals["other"]) + mention.ordinal[2:]


def _month(written: str, new: date, patterns: DatePatterns) -> str:
    if written.isdigit():
        return str(new.month).zfill(len(written))
    name = patterns.months[new.month - 1]
    return name.upper() if written.isupper() else name.capitalize() if written[0].isupper() else name.lower()


def _article(text: str, start: int, new: date, patterns: DatePatterns) -> list[Replacement]:
    if not patterns.elisions or not (found := ending_at(patterns.article, text, start, reach=10)):
        return []
    written = found[0].strip().lower().replace("’", "'")
    for full, elided in patterns.elisions.items():
        fitting = elided if new.day in patterns.vowel_days else full
        if written in (full.strip(), elided) and written != fitting.strip():
            return [Replacement(*found.span(), fitting.capitalize() if found[0][0].isupper() else fitting, True)]
    return []
