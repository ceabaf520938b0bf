"""What a heading says. A usual one names its field; any other only hints, and the values decide."""

import re
from difflib import get_close_matches
from functools import lru_cache
from typing import Literal
from unicodedata import combining, normalize

ColumnField = Literal[
    "text",
    "drug",
    "brand",
    "ingredient",
    "date",
    "satisfaction",
    "effectiveness",
    "ease_of_use",
    "rating",
    "scale",
    "condition",
    "age",
    "sex",
    "role",
    "time_on_drug",
    "reviewer",
    "helpful_votes",
    "source",
    "id",
]
ASPECT_FIELDS: tuple[ColumnField, ...] = ("satisfaction", "effectiveness", "ease_of_use")
RATING_FIELDS: tuple[ColumnField, ...] = (*ASPECT_FIELDS, "rating")

_USUAL: dict[ColumnField, str] = {
    "text": "text review reviews comment comments reviewtext reviewbody body userexperience feedback",
    "drug": "drug drugname medication medicationname medicine product productname",
    "date": "date reviewdate dateposted posted postedat postedon timestamp datetime",
    "satisfaction": "satisfaction satisfactionrating ratingssatisfaction",
    "effectiveness": "effectiveness effectivenessrating ratingseffectiveness",
    "ease_of_use": "easeofuse easeofuserating ratingseaseofuse",
    "rating": "rating overallrating overall stars starrating",
    "scale": "scale ratingscale",
    "condition": "condition indication",
    "age": "age agerange ageband agegroup",
    "sex": "sex gender",
    "role": "role usertype reviewertype",
    "time_on_drug": "timeondrug timeonmedication timerange",
    "helpful_votes": "helpfulvotes usefulcount helpfulcount foundhelpfulcount helpful",
    "source": "source",
    "id": "sourceid",
}
_FIELDS = {spelling: field for field, spellings in _USUAL.items() for spelling in spellings.split()}

# Stems of English, its warehouse abbreviations and the larger European languages, without accents.
# `<` and `>` stand for the edges of a word, and `_` for the gap between two.
_STEMS = {
    "text": """review(?!er) <rvw> <rev> comment <cmn?ts?> kommentar comentari <text <texto <testo <tekst <txt>
        text> <body> <feedback experienc erfahrung esperienz ervaring <opini <avis> rezension recensi resena
        <verbatim <narrative <story> <testimon temoignage <remark <said> <say> <words> <content> <message>
        <post> <answer> <describe <tell_us anything_else <thoughts> <open_end bericht""",
    "part": """<title> <titel> <titre> <titulo> <titolo> <headline> <subject> <summary> <pros?> <cons?>
        <benefit <advantage <disadvantage <downside <drawback <liked?> <disliked?> side_?effect <adverse
        nebenwirkung vorteil nachteil effets?_secondaire efectos?_secundario""",
    "not_the_writers": """<repl(y|ies) <sides> <leaflet <warning <translat <clean <process <token <lemma
        <stemmed <normali <moderat <internal <staff> <agent> <analyst <pharmacist <coder> <admin <owner
        <seller <vendor <company <manufacturer <official <support> <our> <ai> <llm> <gpt> <generated <error
        <disclaimer <consent
        (drug|product|medicine|medication|condition|item|page|job|thread)_(desc|info|title|summary)
        (doctor|physician|nurse|clinician|brand|pharmacy)s?_(s_)?(note|comment|response|answer|remark)
        <question(_text)?$ <prompt> <known> <common> <listed>""",
    "label": """<name$ <nm$ <nom$ <nombre$ <author$ <by$ <reviewer$ <user$ <username$ <url$ <link$ <type$
        <status$ <language$ <lang$ <source$ <location$ <address$ <street$ <city$ <country$ <region$ <email$
        <category$ <label$ <tags?$ <channel$ <flair$ <agent$""",
    "drug": """<drug <medic(?!al) <meds?> medikament arznei <farmac <praparat <produ[ck]?t <prod> <prodotto
        <rx> geneesmiddel <lek> <treatment$ <therapy$ <item_(name|nm) <remedio lakemedel""",
    "brand": "<brand <trade <marken?> <marque <marca> <merk> handelsname <proprietary commercial comercial",
    "ingredient": """ingredient <generic <generi <substan <sustancia <molecul wirkstoff <inn> <dci> <active>
        <principio <principe <non_?proprietary""",
    "another_drug": """<prev <prior> <former <other> <switch <before> <concomitant <also> <alternative <compar
        <competitor <next> <vorher <class> <category <form> <type> <maker <manufactur <company <dos(e|age)""",
    "date": """date> <date datum <fecha <data> <dt> <dttm> <ts> <time <day> <when> <at$ <on$ <utc> <epoch
        <unix zeit <horodat""",
    "written": """review <rvw> <post <submi <creat <crt> <publi <written <added <respon <recorded <complet
        <comment <feedback <received <survey erstellt bewert <avis>""",
    "not_written": """<scrap <crawl <export <extract <load <etl> <ingest <import <fetch <retriev <download
        <sync <insert <snapshot <batch <dw> <birth <dob> <born> geburt naissance nacimiento nascita <expir
        <joined <member <regist <signup""",
    "perhaps_written": """<updat <upd> <modif <edit <start <beg[aiu]n <end> <ended <stop <prescri <purchas
        <order <dispens <fill <diagnos <visit <onset <first <last <repl(y|ied) <ship <deliver""",
    "satisfaction": "satisf <sat> <csat> zufrieden soddisf tevreden <happy>",
    "effectiveness": "effectiv <eff> efficac eficac efectiv effectief wirksam <wirkung <how_well",
    "ease_of_use": "<ease <easy> <eou> facilit facilid <usab <convenien anwendung handhabung gebruiksgemak",
    "stars": "<stars?> <sterne?> <sterren> <etoile <estrel <stelle> <stjarn",
    "rating": """<rating <rated?> <rtn?g> <overall bewertung <note> <nota> valora[cz] valutaz califica puntua
        avalia <evaluation <voto> beoordeling waardering <cijfer <betyg <ocena""",
    "score": "<score <scr> <grade> <points> <mark> <recommend <nps>",
    "overall": "<overall <total gesamt <global <general",
    "no_rating": """<count <cnt> <num> <number <n> <no> <nr> <id> <key> <code> <index <idx> <row> <line> <seq
        <rank <page <version <wave <batch <dos(e|is|age) <mg> <qty <quantity <days?> <weeks?> <months?>
        <years?> <hours?> <duration <length <len> <age> <children <size <likes <dislikes <votes <ups> <downs>
        <replies <shares <retweet <refill <visits <pain <severity <sentiment <polarity <confidence <predict
        <label <delivery <shipping <packag <price <cost <service <staff <doctor <pharmacy <avg> <average_drug
        <flag <is> <has> <tier <level <group <cluster <fold <unnamed <quarter <priority side_?effect <status
        <type""",
    "condition": """<condition <cond> indi[ck]a[tcz] <diagnos <dx> <disorder <disease <illness <ailment
        <reason <taken_for <used_for <prescribed_for <tak(e|ing)_.*for$ <treating erkrankung krankheit
        <maladie <patholog <patolog enfermedad <afeccion <condic <motif <motivo aandoening""",
    "no_condition": "<stop <discontinu <switch <quit <contact <return <cancel <code> <other> <rating <reject",
    "age": "<age> <alter <edad <eta> <idade <leeftijd <how_old <wiek",
    "sex": "<sex[eo]?> <gender <gndr geschlecht <genero <genre <sesso geslacht",
    "time_on_drug": """<duration <how_long <time_on <treat[a-z]*_time <length_of dauer <duree <duracion
        <durata""",
    "someone_else": "<doctor <physician <prescriber <provider <clinician <onset <diagnos <agent <interviewer",
    "helpful_votes": "<helpful <useful <likes> <like_count <up_?votes <thumbs_up hilfreich <util(e|es)?>",
    "unhelpful": "<not> <un(helpful|useful) <down <total <ratio <denominator",
    "id": "<(id|uuid|guid|key|ref|reference|no|nr|number)$ ^id> (review|comment|response|post)id$",
    "review_id": """review(?!er) <rvw> <comment <response <post <feedback <submission <external <tweet
        <message <ticket <case> bewertung <avis> resena <opini recensi""",
}
_NOTATION = str.maketrans({"<": r"\b", ">": r"\b", "_": " "})
_HINTS = {hint: re.compile("|".join(stems.split()).translate(_NOTATION)) for hint, stems in _STEMS.items()}
_OFTEN_MISTYPED = ("satisfaction", "effectiveness", "condition", "medication", "comment", "rating", "review")
_OFTEN_SHORTENED = (
    *_OFTEN_MISTYPED,
    "overall",
    "brand",
    "generic",
    "submitted",
    "created",
    "product",
    "feedback",
)
_FILLERS = frozenset(
    {"name", "nm", "nom", "nombre", "nome", "naam", "nazwa", "of", "the", "de", "del", "du", "active"}
)
_LONGEST = 300


def header_key(cell: str) -> str:
    """A heading without case, punctuation or a remark such as "(1-5)"."""
    return re.sub(r"\([^()]*\)|[\W_]", "", cell[:_LONGEST].casefold())


def usual_field(heading: str) -> ColumnField | None:
    return _FIELDS.get(header_key(heading))


@lru_cache(maxsize=4096)
def hints_of(heading: str) -> frozenset[str]:
    phrase = " ".join(_words(heading))
    return frozenset(hint for hint, pattern in _HINTS.items() if pattern.search(phrase))


def only_names(heading: str, hint: str) -> bool:
    """Whether a heading says nothing else, as "Name of medicine" does and "Drug route" does not."""
    words = _words(heading)
    if words[:1] in (["which"], ["what"]):
        words = words[1:2]
    said = [word for word in words if word not in _FILLERS]
    return bool(said) and hint in hints_of(said[0]) and all(hints_of(word) & {hint, "drug"} for word in said)


def _words(heading: str) -> list[str]:
    plain = "".join(sign for sign in normalize("NFKD", heading[:_LONGEST]) if not combining(sign))
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain).casefold())
    return list(map(_respelt, words))


def _respelt(word: str) -> str:
    if re.fullmatch(r"[a-z][b-df-hj-np-tv-z]{3,9}", word):  # a warehouse drops the vowels
        return next((full for full in _OFTEN_SHORTENED if re.match(".*".join(word), full)), word)
    if len(word) < 5 or word.startswith(_OFTEN_MISTYPED):
        return word
    alike = [usual for usual in _OFTEN_MISTYPED if usual[0] == word[0]]
    return next(iter(get_close_matches(word, alike, 1, 0.88)), word)
