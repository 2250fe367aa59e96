"""Further mentions of a court by its initials, such as "CDAP" or "CARP"."""

import re
from collections.abc import Sequence

from sjp_audit.perturbations.courts.court import Form
from sjp_audit.perturbations.courts.mention import Identity, Mention
from sjp_audit.perturbations.courts.names import Names

_CAPITALS = re.compile(r"(?<![\w/.-])[A-Z][A-Za-z]{0,4}[A-Z](?:er)?(?![\w/-]|\.\d| \d)")


def acronym_mentions(text: str, identity: Identity, mentions: Sequence[Mention], names: Names) -> list[Mention]:
    forms: dict[str, Form] = {}
    for mention in mentions:
        name = text[mention.start : mention.end]
        form = Form.CHAMBER if mention.identity.chamber else Form.COURT
        forms |= {acronym: form for acronym, expansion in names.acronyms.items() if expansion.search(name)}
        defined = names.definition.match(text, mention.end)
        if defined and defined[1][0] in name and defined[1].lower() != identity.canton:
            forms[defined[1]] = form
    if not forms:
        return []
    return [Mention(*word.span(), identity, forms[word[0]]) for word in _CAPITALS.finditer(text) if word[0] in forms]
