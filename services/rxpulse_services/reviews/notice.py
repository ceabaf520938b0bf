"""The caution that goes with every answer."""

from rxpulse_services.facts.snapshot import Facts, Ids

NOTICE = "Reviews are self-selected reports. They are neither incidence rates nor medical advice."
INVENTED_SOURCE = "invented"
_INVENTED_NOTICE = "This is demonstration data: the drug is fictional and its reviews are invented."


def notice_for(facts: Facts, ids: Ids) -> str:
    return _INVENTED_NOTICE if facts.any_is_from(INVENTED_SOURCE, ids) else NOTICE
