"""The VICINAL_* environment variables."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from .core.errors import InputError
from .core.limits import Limits

LogLevel = Literal["debug", "info", "warning", "error"]


class Settings(BaseSettings, Limits):
    model_config = SettingsConfigDict(env_prefix="VICINAL_", env_ignore_empty=True)

    models: Path = Path("models")
    api_key: SecretStr | None = None
    predict_key: SecretStr | None = None
    allowed_hosts: str = ""
    cache_mb: PositiveInt = 1024
    cores: PositiveInt | None = None
    parallel_fits: PositiveInt = 2
    dask_scheduler: str | None = None
    record: bool = False
    database_url: SecretStr | None = None
    audit_log: Path | None = None
    log_level: Annotated[LogLevel, BeforeValidator(lambda level: str(level).lower())] = "info"

    @property
    def has_key(self) -> bool:
        return bool(self.api_key or self.predict_key)


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        faults = (f"VICINAL_{one['loc'][0]}".upper() + f": {one['msg']}." for one in error.errors())
        raise InputError(" ".join(faults)) from None
