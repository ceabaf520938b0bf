"""The caution that goes with every answer."""

from rxpulse_services.facts.snapshot import Facts, Ids

NOTICE = "Reviews are self-selected reports. They are neither incidence rates nor medical advice."
INVENTED_SOURCE = "invented"
_INVENTED_NOTICE = "This is demonstration data: the drug is fictional and its reviews are invented."


def notice_for(facts: Facts, ids: Ids) -> str:
    invented = facts.traits["source"].find(INVENTED_SOURCE)
    return _INVENTED_NOTICE if invented >= 0 and invented in facts["source"].take(ids) else NOTICE
