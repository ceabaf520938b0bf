"""Settings, read from RXPULSE_* environment variables."""

from pathlib import Path
from typing import Annotated

from platformdirs import user_data_path
from pydantic import Field, IPvAnyNetwork, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.schedules import next_run


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="RXPULSE_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Field(default_factory=lambda: user_data_path("rxpulse"))
    database_url: str | None = Field(None, pattern=r"^(sqlite|postgres|postgresql|postgresql\+psycopg)://")
    broker_url: str | None = Field(None, pattern=r"^rediss?://")
    s3_url: str | None = Field(None, pattern=r"^s3://[\w.-]+(/\w[\w.-]*)*/?$")
    s3_endpoint: str | None = Field(None, pattern=r"^https?://[\w.:\[\]-]+(/[\w./-]*)?$")
    s3_region: str = Field("us-east-1", pattern=r"^[\w-]+$")
    s3_access_key: str | None = Field(None, pattern=r"^[!-~]+$")
    s3_secret_key: str | None = Field(None, repr=False)
    job_lease_seconds: float = Field(60, ge=1)
    job_file_days: float = Field(7, gt=0)
    tick_seconds: float = Field(2, ge=0.1)
    request_seconds: float = Field(60, ge=1)
    requests_per_second: int = Field(5000, ge=1)
    webmd_base_url: str | None = Field(None, pattern=r"^https?://[^/@]+/?$")
    scrape_delay_seconds: float = Field(1, ge=0)
    scrape_schedule: str = "0 3 * * *"
    retrain_schedule: str | None = None
    retrain_recipe: str | None = None
    webhook_allowed_networks: Annotated[tuple[IPvAnyNetwork, ...], NoDecode] = ()
    first_key_hash: str | None = Field(None, pattern=r"^[0-9a-f]{64}$")

    @field_validator("data_dir")
    @classmethod
    def _absolute(cls, path: Path) -> Path:
        return path.expanduser().resolve()

    @field_validator("scrape_schedule", "retrain_schedule")
    @classmethod
    def _cron(cls, schedule: str | None) -> str | None:
        if schedule:
            next_run(schedule)
        return schedule

    @field_validator("webhook_allowed_networks", mode="before")
    @classmethod
    def _split(cls, networks: object) -> object:
        return networks.replace(",", " ").split() if isinstance(networks, str) else networks

    @field_validator("s3_secret_key")
    @classmethod
    def _both_keys(cls, secret: str | None, info: ValidationInfo) -> str | None:
        """Only on AWS itself may both be left out, since the library then looks for the machine's role."""
        keys = secret, info.data.get("s3_access_key")
        if (any(keys) or info.data.get("s3_endpoint")) and not all(keys):
            raise ValueError("set both this and RXPULSE_S3_ACCESS_KEY")
        return secret

    @property
    def embedded(self) -> bool:
        return self.broker_url is None


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        # Pydantic's own message repeats the value, which may hold a password.
        faults = "; ".join(f"RXPULSE_{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors())
        raise InvalidInputError(f"Bad settings. {faults}.") from None
