"""What a caller may ask of a drug's reviews."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, field_serializer, model_validator

from rxpulse_ml.labels import Aspect, Label
from rxpulse_services.core.fields import AS_LIST, Name
from rxpulse_services.names.routes import ROUTES
from rxpulse_services.records import vocabulary
from rxpulse_services.records.vocabulary import UNKNOWN
from rxpulse_services.reviews.finding_filters import FindingFilters

SEVERAL_PRODUCTS = "several products"
SEVERAL_ROUTES = "several routes"
SEVERAL_BRANDS = "several brands"
SEVERAL_DRUGS = "several drugs"

Flag = Literal["advert", "repost"]
FilterValues = dict[str, Any]  # the filters in force, as JSON


def _one_of(parse: Callable[[str], str | None], choices: Sequence[str]) -> AfterValidator:
    def validate(value: str) -> str:
        parsed = UNKNOWN if value.lower() == UNKNOWN else parse(value)
        if parsed is None:
            raise ValueError(f"use one of: {', '.join(choices)}, {UNKNOWN}")
        return parsed

    return AfterValidator(validate)


def _route(name: str) -> str | None:
    return name.lower() if name.lower() in (*ROUTES, SEVERAL_ROUTES) else None


def _pairs(given: Any) -> Any:
    """Python may give a dictionary."""
    return [f"{name}={value}" for name, value in given.items()] if isinstance(given, dict) else given


def _pair(pair: str) -> str:
    name, _, value = pair.partition("=")
    if not (vocabulary.field_key(name) and value.strip()):
        raise ValueError("write it as NAME=VALUE, such as country=Ireland")
    return pair


_Pair = Annotated[str, Field(max_length=400), AfterValidator(_pair)]
_Age = Annotated[Name, _one_of(vocabulary.age_band, vocabulary.AGES)]
_Sex = Annotated[Name, _one_of(vocabulary.sex_of, vocabulary.SEXES)]
_Time = Annotated[Name, _one_of(vocabulary.time_on_drug, vocabulary.TIMES_ON_DRUG)]
_Role = Annotated[Name, _one_of(vocabulary.role_of, vocabulary.ROLES)]
_Route = Annotated[Name, _one_of(_route, (*ROUTES, SEVERAL_ROUTES))]


class Filters(FindingFilters):
    # A mistyped filter that was ignored would give a wrong number.
    model_config = ConfigDict(extra="forbid")

    condition: Annotated[list[Name], AS_LIST] = Field(
        [],
        max_length=50,
        description="A name, synonym or source's label, or `unknown`; narrower conditions count too. "
        "Repeat it for several.",
    )
    only_condition: Name | None = Field(None, description="This condition, without its narrower ones.")
    age: _Age | None = Field(None, description="A band, such as 45-54.")
    sex: _Sex | None = None
    time_on_drug: _Time | None = Field(None, description="Such as `1 to 6 months`.")
    role: _Role | None = None
    source: Name | None = Field(None, description="Such as `webmd`.")
    field: Annotated[list[_Pair], AS_LIST, BeforeValidator(_pairs)] = Field(
        [], max_length=10, description="A kept column's value, such as `country=Ireland`. Each must hold."
    )
    product: Name | None = Field(None, description="Listed under this product, and perhaps others.")
    only_product: Name | None = Field(None, description=f"Under this one alone; or `{SEVERAL_PRODUCTS}`.")
    only_brand: Name | None = Field(
        None, description=f"Under this one alone; `{SEVERAL_BRANDS}`; or `unknown`."
    )
    only_drug: Name | None = Field(
        None, description=f"Under this one of a class alone; or `{SEVERAL_DRUGS}`."
    )
    route: _Route | None = Field(None, description="Such as `oral` or `eye`.")
    since: date | None = Field(None, description="The first day counted.")
    until: date | None = Field(None, description="The last day counted.")
    dated: bool | None = Field(
        None, description="Whether the review has a date.", json_schema_extra={"x-flags": "--dated/--undated"}
    )
    aspect: Aspect = Field("satisfaction", description="What `rating`, `reads_as`, tests and ranks refer to.")
    rating: Literal["negative", "neutral", "positive", "any"] | None = Field(
        None, description="By the stars."
    )
    reads_as: Label | None = Field(None, description="By the text: the model's likeliest label.")
    status: Literal["textless", "unscored", "refused", "scored", "read"] | None = Field(
        None, description="Of the text. `read` means searched for side effects."
    )
    q: Annotated[list[Name], AS_LIST] = Field(
        [],
        max_length=10,
        description='Words that the text holds: "a phrase", an open end*, this OR that, -without. '
        "Repeat it to need several.",
        json_schema_extra={"x-flags": "--search --q -q"},
    )
    flagged: Flag | None = Field(None, description="The reviews that are otherwise left out.")

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError("since is after until")
        return self

    @field_serializer("q")
    def _one_search_as_text(self, searches: list[str]) -> str | list[str]:
        return searches[0] if len(searches) == 1 else searches

    @property
    def uses_findings(self) -> bool:
        return self.status == "read" or any(getattr(self, name) for name in FindingFilters.model_fields)

    @property
    def uses_reading(self) -> bool:
        """Whether a review may pass only once its text is scored or read."""
        return self.uses_findings or bool(self.status or self.reads_as)

    def given(self) -> FilterValues:
        """The filters in force, without whatever a subclass adds."""
        values = self.model_dump(mode="json", include=set(Filters.model_fields), exclude_defaults=True)
        return {
            name: value for name, value in values.items() if value != []
        }  # a serializer hides q's default

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)
