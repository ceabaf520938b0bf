"""From a product's name to its drug's name. Nothing is guessed: an unknown name stays its own drug."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from unicodedata import normalize

from rxpulse_services.names.built_in import built_in_names, loosely

_FORM_WORDS = """
    oral top topical iv inj injection injectable subq subcutaneous im intramuscular intravenous misc opht
    ophthalmic otic vagl vaginal nasl nasal inhl inhalation td transdermal rect rectal utrn intrauterine bucl
    buccal sl sublingual icav mm impl implant it ives sdrm iatc urth epid tablet tablets tab capsule capsules
    caplet chewable disintegrating sprinkle sprinkles solution suspension syrup elixir liquid concentrate
    intensol powder cream gel ointment lotion drops spray patch syringe vial pen kit pak pack hfa
    er xr xl sr cr dr la cd odt extended delayed sustained controlled release extended-release
    delayed-release slow-release weekly semiweekly
"""
# Dropped only on the way to a known name, since elsewhere they may be what tells two products apart.
_PACKAGING_WORDS = """
    aerolizer continuing contraceptive convenience depot diskhaler diskus dose flexpen kapseal kwikpen m-tab
    month otc pump refill sequels solostar soltab spansule starter statdose sureclick system twisthaler zydis
    eye ear (blue) (green) (orange) (contraceptive) 30-day
    discmelt solutab respiclick respimat ellipta flextouch penfill autoinjector auto-injector prefilled
    inhaler foam shampoo suppository enema film lozenge gum troche granules packet emulsion softgel
    softgels susp soln
"""
_SALT_WORDS = """
    hcl hydrochloride hbr hydrobromide sodium potassium calcium magnesium maleate mesylate besylate tartrate
    bitartrate succinate fumarate oxalate citrate sulfate phosphate acetate carbonate hyclate monohydrate
    pamoate dipotassium erbumine lactate dihydrochloride disodium dihydrate trihydrate hemihydrate anhydrous
    malate tosylate edisylate napsylate mucate tannate tromethamine meglumine xinafoate dimesylate bisulfate
    decanoate palmitate valerate propionate dipropionate acetonide cypionate enanthate stearate ethylsuccinate
    bromide chloride benzoate nitrate gluconate furoate pivalate diacetate butyrate probutate undecanoate
    estolate lactobionate hemifumarate difumarate dimaleate ditosylate besilate esylate camsylate isethionate
    methylsulfate etabonate hippurate trifenatate saccharate adipate aspartate terephthalate hexacetonide
    olamine diolamine dimeglumine trisodium hydrate tetrahydrate polistirex polacrilex recombinant synthetic
    medoxomil kamedoxomil cilexetil etexilate axetil proxetil pivoxil dipivoxil disoproxil mofetil marboxil
    fosamil lauroxil pegol
"""
_FORMS = frozenset(_FORM_WORDS.split())
_RELEASES = frozenset({"er", "xr", "xl", "sr", "cr", "dr", "la", "cd", "odt"})
_MINERAL_WORDS = """
    aluminum ammonium barium calcium chromic cupric ferric ferrous gallium lanthanum magnesium manganese
    potassium silver sodium strontium zinc chromium copper iron selenium
"""
_SALTS, _MINERALS = frozenset(_SALT_WORDS.split()), frozenset(_MINERAL_WORDS.split())
_DROPPABLE = _FORMS | frozenset(_PACKAGING_WORDS.split())
_NUMBER = re.compile(r"#?\d[\d./-]*")
_AMOUNT = re.compile(
    r"(?<!\S)\d+(?:\.\d+)? ?(?:(?:mg|mcg|ml|hr|hours?)(?:/\S+)?|%)(?!\S)|\((?:bulk|pf|pak|21|28)\)"
)
_RATIO = re.compile(r"(?<=\d) / (?=\d)")
_TITLE = re.compile(r"([^(]+)\((.+)\)\s*")
_JOINER = re.compile(r"\s*[/+-]\s*| and ")


def name_key(name: str) -> str:
    """A name without its case, spacing and letter width."""
    return " ".join(normalize("NFKC", name).casefold().split())


def known_names() -> dict[str, str]:
    """Every built-in ingredient, brand and combination, each with its drug."""
    return built_in_names().drugs


def known_name(product: str) -> str | None:
    """The built-in name that the product goes by: `Toprol-XL 50 mg` goes by toprol."""
    table = built_in_names()
    for name in shortenings(product):
        if found := (name if name in table.drugs else table.spellings.get(loosely(name))):
            return found
        if found := _combination(name):
            return found
    return None


@lru_cache(maxsize=20_000)
def drug_name(product: str) -> str:
    """`Zoloft oral`, `sertraline HCL 50 mg tablet` and `Sertraline (Zoloft)` are all sertraline."""
    if name := known_name(product):
        return known_names().get(name, name)
    if all(title_sides(product)):
        drug, *others = {
            known_names().get(name := known_name(part) or "", name) for part in title_parts(product)
        }
        if drug and not others:
            return drug
    return product_name(product)


def is_known(drug: str) -> bool:
    """Whether the built-in table has this drug, or each of its ingredients."""
    return drug in known_names() or _combination(drug) is not None


def names_of(drug: str) -> frozenset[str]:
    """The drug's own name and its built-in brands."""
    return built_in_names().names.get(drug) or frozenset({drug})


def title_parts(title: str) -> list[str]:
    """`Metformin (Glucophage, Glumetza, and others)` gives metformin, glucophage and glumetza."""
    return [product_name(name) for side in title_sides(title) for name in side]


def title_sides(title: str) -> tuple[list[str], list[str]]:
    """The names before the brackets of `Wegovy, Wegovy HD (semaglutide)`, and those inside."""
    if not (found := _TITLE.fullmatch(title)):
        return [title], []
    lead, inside = (
        [name.strip() for name in re.split(r",|\band others\b", side) if name.strip()]
        for side in found.groups()
    )
    return lead, inside


@lru_cache(maxsize=10_000)
def drug_of_ingredients(listed: str) -> str:
    """The drug for a list such as `acetaminophen; codeine phosphate`."""
    parts = sorted({_ingredient(part) for part in listed.split(";") if part.strip()})
    return _combination("-".join(parts)) or "-".join(parts) or listed


def _ingredient(name: str) -> str:
    """Without its salt."""
    if is_known(drug := drug_name(name)):
        return drug
    words = name.split()
    while len(words) > 1 and words[-1] in _SALTS and not _needs_salt(words[:-1]):
        words.pop()
    return " ".join(words)


def _needs_salt(words: list[str]) -> bool:
    """Zinc acetate and benzyl benzoate are not zinc and benzyl."""
    return not words or words[0] in _MINERALS or (len(words) == 1 and words[0].endswith(("ethyl", "benzyl")))


def product_name(product: str, *, release: bool = False) -> str:
    """The name without its strength and form: `Effexor XR Oral` is effexor, or with `release`, effexor xr."""
    words = _words(product)
    while len(words) > 1 and words[-1] in _FORMS and not (release and words[-1] in _RELEASES):
        words.pop()
    return " ".join(words)


def _words(product: str) -> list[str]:
    key = name_key(product)
    return _AMOUNT.sub(" ", _RATIO.sub("/", key)).replace(",", " ").split() or key.split()


def shortenings(product: str) -> Iterator[str]:
    """The name, then the name less each last word that cannot change the ingredient."""
    words = _words(product)
    while words:
        yield " ".join(words)
        yield " ".join(words).rstrip(".")
        last = words.pop().rstrip(".")
        stem, _, mark = last.partition("-")
        if stem and mark in _RELEASES:
            words.append(stem)
        elif not (
            last in _DROPPABLE or _NUMBER.fullmatch(last) or (last in _SALTS and not _needs_salt(words))
        ):
            return


def _combination(name: str) -> str | None:
    """One name for a list of known ingredients, whatever their order and salts."""
    listed = _JOINER.split(name)
    if len(listed) < 2:
        return None
    combinations, ingredients = _combinations()
    parts = set()
    for part in listed:
        found = (ingredients.get(shorter) for shorter in shortenings(part))
        if (ingredient := next(filter(None, found), None)) is None:
            return None
        parts.add(ingredient)
    return combinations.get(frozenset(parts), "-".join(sorted(parts)))


@cache
def _combinations() -> tuple[dict[frozenset[str], str], dict[str, str]]:
    """The listed combinations by their parts, and the names that stand for a single ingredient."""
    combinations = {frozenset(drug.split("-")): drug for drug in built_in_names().names}
    single = {name: drug for name, drug in known_names().items() if "-" not in drug}
    # A hyphen inside one ingredient's name, as in omega-3, leaves pieces that are no ingredients.
    parts = {part: part for listed in combinations for part in listed if len(part) > 3 and part[0].isalpha()}
    return combinations, parts | single
