"""What a question is about: a brand, an ingredient or a class."""

from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import quote

from pydantic import BaseModel, Field

from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.names.ingredients import name_key, product_name
from rxpulse_services.names.routes import ROUTES, route_of

Kind = Literal["brand", "ingredient", "class"]


class Drug(BaseModel):
    name: str = Field(description="The ingredient; for a class, its name.")
    products: list[str] = Field(description="Those that the subject's reviews are listed under.")
    routes: list[str] = Field(description="Those that the products' names state.")


class NamedSubject(BaseModel):
    kind: Kind
    name: str = Field(description="Asking for this name gives this subject.")


class RelatedSubject(NamedSubject):
    url: str

    @classmethod
    def of(cls, kind: Kind, name: str) -> "RelatedSubject":
        return cls(kind=kind, name=name, url=f"/v1/drugs/{quote(name, safe='')}/sentiment")


class AnsweredSubject(NamedSubject):
    note: str | None = Field(
        description="Set where the reviews counted are not just those of the name asked."
    )
    related: list[RelatedSubject] = Field(
        description="Its ingredient, brands, classes or members with reviews."
    )


@dataclass(frozen=True)
class Subject:
    """The listings of one brand, of one drug, of a class, or of all."""

    name: str
    listings: dict[int, str]
    kind: Kind = "ingredient"
    drugs: tuple[str, ...] = ()  # those of its listings
    note: str | None = None
    related: list[RelatedSubject] = field(default_factory=list)

    @property
    def products(self) -> list[str]:
        return sorted({name_key(name): name for name in self.listings.values()}.values(), key=name_key)

    def described(self) -> Drug:
        routes = {route_of(name) for name in self.listings.values()}
        name = self.drugs[0] if self.kind == "brand" and len(self.drugs) == 1 else self.name
        return Drug(name=name, products=self.products, routes=[r for r in ROUTES if r in routes])

    def answered(self) -> AnsweredSubject:
        return AnsweredSubject(kind=self.kind, name=self.name, note=self.note, related=self.related)

    def listing_ids(self, product: str | None = None) -> list[int]:
        """All listings, or those of one product: its full name, or that name without its form."""
        if product is None:
            return list(self.listings)
        wanted = name_key(product)
        ids = [id_ for id_, name in self.listings.items() if wanted in _product_names(name)]
        if not ids:
            raise NotFoundError(f"{self.name} has no product {product!r}.", self.products[:20])
        return ids


def _product_names(listing: str) -> set[str]:
    key = name_key(listing)
    return {key, key.removesuffix(" oral"), key.partition(" (")[0], product_name(listing)}
