"""Telling a pill seller's advert from a patient who mentions a price or a website."""

import re

from rxpulse_services.db.tables.reviews import reviews

NOT_ERASED = reviews.c.verdict.is_distinct_from("erased")

_SITE = re.compile(
    r"(?:https?://(?:www\.)?|www\.)([\w-]+(?:\.[\w-]+)*)"
    r"|(?<![\w@.-])([\w-]{4,}(?:\.|\s?[(\[]dot[)\]]\s?)(?:com|net|biz|info|ru|co\.uk))\b"
)
# Chain shops, price guides and places to read, which patients name unprompted.
_WELL_KNOWN = re.compile(
    r"(?:.*\.)?(?:amazon|ebay|walmart|target|costco|samsclub|kroger|cvs|caremark|walgreens|riteaid|boots|"
    r"drugstore|express-?scripts|optumrx|humana|goodrx|singlecare|rxsaver|blinkhealth|costplusdrugs|"
    r"needymeds|healthwarehouse|pillpack|iherb|vitacost|gnc|hims|forhims|forhers|nurx|lillydirect|novocare|"
    r"webmd|drugs|rxlist|askapatient|reddit|facebook|google|youtube|wikipedia)(?:\..*)?|.*\.(?:gov|edu|org)\b.*"
)
_BOUGHT = re.compile(
    r"\b(?:buy|buying|bought|purchased?|order(?:ed)?|(?:got|get) (?:it|them|mine|yours|these)|looking for)\b"
)
_SHOP = re.compile(
    r"\b(?:(?:great|low|best|cheap(?:est)?|lowest|nominal) prices?|supplier|online (?:pharmacy|shop|store)"
    r"|(?:this|their) (?:shop|store)|(?:fast|free|day|time) (?:delivery|shipping))\b|[/-]buy-"
)
_SAVINGS = re.compile(r"coupon|\bcard\b|rebate|co-?pay|insurance|\bprogram|scam|fake|trick|beware|careful")
_NEARBY = 100

# No one of these makes an advert: patients leave contact details, and some drugs need no prescription.
_SELLER_CUES = [
    re.compile(cue)
    for cue in (
        r"\b(?:whats ?app|wickr|telegram|kik|signal app)\b",
        r"\b(?:no|without(?: an?| any)?) (?:doctor'?s )?(?:prescription|script|rx)\b",
        r"\bdiscree?te?(?:ly)? (?:and \w+ |& \w+ )?(?:deliver|packag|packed|ship)|\bstealth (?:pack|ship)"
        r"|(?:deliver|packag|ship)\w* (?:is |are )?(?:\w+ )?discree?t|\b(?:plain|unmarked) (?:packag|box)",
        r"\b(?:overnight|worldwide|world wide|next[- ]day|express|fast|free|door ?step) (?:deliver|ship)"
        r"|\b(?:ships?|deliver)\w* (?:overnight|worldwide|to all|anywhere)|drop ?shipping",
        r"\bwe (?:sell|offer|supply|deliver|stock|accept|are (?:\w+ ){0,3}(?:suppliers?|vendors?))\b"
        r"|\bwe (?:have|got) (?:an? )?(?:wide )?(?:variety|range|all kinds?)\b",
        r"\bour (?:company|products|prices|customers|clients|website|shop|store|services|pills)\b",
        r"\bfor (?:orders|sale)\b|\bplace (?:your|and) order|\b(?:order|buy|shop) (?:now|today|yours)\b"
        r"|\b(?:dm|text|message|contact|email|call) (?:me|us|him|them) (?:\w+ ){0,3}to (?:order|buy)",
        r"\b100 ?% (?:legit|guarantee|genuine|authentic|discreet)|\b(?:legit|trusted|reliable) "
        r"(?:vendor|supplier|seller|plug|source)",
        r"\b(?:affordable|wholesale|unbeatable|best|cheapest|lowest) prices\b|\bin bulk\b"
        r"|\bbulk (?:order|disc)"
        r"|% (?:discount|off) (?:for|on) (?:all|your first|every)|\b(?:promo|message) code",
        r"\b(?:bitcoin|btc|cash ?app|western union|moneygram|zelle)\b",
        r"\b(?:hit|dm|text|message|contact|email|call|visit) (?:us|our)\b|\bhit (?:them|him|me) (?:up|at)\b",
    )
]
# Every advert holds one of these. Looking for them spares nearly all reviews the patterns above.
_HINTS = (
    *("http", "www", ".com", ".net", ".biz", ".info", ".ru", ".co.", "dot)", "dot]", "@", "[email"),
    *("[phone", "whats", "wickr", "telegram", "kik", "discre", "deliver", "ship", " sell", "for sale"),
    *("legit", "vendor", "prices", "bitcoin", "orders", "order now", "buy now"),
)


def counts_as_advert(text: str, verdict: str | None) -> bool:
    """An admin's verdict outranks the rules."""
    return verdict == "advert" if verdict else is_advert(text)


def is_advert(text: str) -> bool:
    """Whether a text speaks as a seller in two ways, or sends the reader to buy from an unknown site."""
    text = text.lower()
    if not any(hint in text for hint in _HINTS):
        return False
    text = " ".join(text.split())
    cues = sum(cue.search(text) is not None for cue in _SELLER_CUES)
    if cues >= 2:
        return True
    for site in _SITE.finditer(text):
        if _WELL_KNOWN.fullmatch(site[1] or site[2]):
            continue
        before = text[max(site.start() - _NEARBY, 0) : site.start()]
        around = before + text[site.start() : site.end() + _NEARBY]
        if (cues or _BOUGHT.search(before) or _SHOP.search(around)) and not _SAVINGS.search(around):
            return True
    return False
