"""Settings: one TOML file, overridden by `HANDOFF_*` variables."""

import os
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, TypeAdapter, ValidationError
from pydantic_core import PydanticCustomError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from handoff_voice.domain.errors import BadInput, nearest_or_all
from handoff_voice.domain.hours import read_hours, read_time
from handoff_voice.domain.keys import read_combination
from handoff_voice.domain.releases import read_address
from handoff_voice.store.files import read_text, write_private
from handoff_voice.store.trouble import needing_room

_BEFORE_VALUE = re.compile(r"^[\w \xa0]*=[ \xa0]*", re.MULTILINE)


def _readable_by(read: Callable[[str], object]) -> AfterValidator:
    def check(text: str) -> str:
        try:
            read(text)
        except ValueError as error:
            raise PydanticCustomError("unreadable", "{fix}", {"fix": str(error)}) from error
        return text

    return AfterValidator(check)


def _folders(text: str) -> list[Path]:
    names = filter(None, (name.strip() for name in re.split(r"[;\n]", text)))
    folders = [Path(os.path.expanduser(name)) for name in names]  # noqa: PTH111
    if not all(folder.is_absolute() for folder in folders):
        raise ValueError("Write each folder's whole path, with ; between them")
    return folders


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="HANDOFF_", frozen=True, str_strip_whitespace=True)

    format: int = Field(default=1, ge=1, le=1)
    tickets: str = Field(default="folder", pattern=r"^(folder|[a-z]+:\S+)$")
    """Or a tracker and the place in it: `github:OWNER/REPO` or `linear:TEAM`."""
    tickets_folder: str | None = None
    """By default, `tickets` in the state folder."""
    projects: Annotated[str, _readable_by(_folders)] | None = None
    """Folders, with `;` between them. Packets go to the first, and all are watched for them."""
    signature: str | None = None
    """Ends every drafted reply. `\\n` starts a new line."""
    announce: bool = True
    """Whether Handoff says that it has questions, and opens the microphone for the answer."""
    read_aloud: bool = False
    """Whether it then says the sender and subject too, before the person has spoken."""
    notifications: bool = True
    quiet_hours: Annotated[str, _readable_by(read_hours)] = "off"
    receipt_time: Annotated[str, _readable_by(read_time)] = "17:00"
    hotkey: Annotated[str, _readable_by(read_combination)] = "ctrl+alt+shift+space"
    start_at_login: bool = False
    recogniser: Literal["auto", "local", "aws", "groq"] = "auto"
    voice: Literal["auto", "local", "aws", "groq", "system"] = "auto"
    aws_region: str | None = None
    aws_profile: str | None = None
    microphone: str | None = None
    speaker: str | None = None
    hands_free: bool = False
    wake_word: str = "hey jarvis"
    muted: bool = False
    model: Literal["none", "bedrock", "anthropic", "groq", "openai"] = "none"
    """The hosted model's provider. `openai` is any compatible server, named by `model_url`."""
    model_id: str | None = None
    model_fallback: str | None = None
    model_url: str | None = Field(
        default=None, pattern=r"^https?://([\w.-]+|\[[0-9a-f:]+\])(:\d+)?(/\S*)?$"
    )
    model_price: str | None = Field(default=None, pattern=r"^\d+(\.\d+)?(/\d+(\.\d+)?)?$")
    """US dollars for a million tokens in and out, such as `0.8/3.2`."""
    run_cap_usd: float = Field(default=0.25, ge=0, allow_inf_nan=False)
    daily_cap_usd: float = Field(default=1.0, ge=0, allow_inf_nan=False)
    webhook_port: int = Field(default=8377, ge=1, le=65535)
    tracing: Literal["off", "on", "with_text"] = "off"
    history_days: int = Field(default=90, ge=0, le=3650)
    """Of use, after which runs, reports and the text of mail that was dealt with go. 0 is never."""
    check_for_updates: bool = False
    """Whether the daemon asks, once a day, if a newer release is out."""
    releases_url: Annotated[str, _readable_by(read_address)] | None = None
    """By default, the address that the installer came with."""

    @property
    def project_folders(self) -> list[Path]:
        return _folders(self.projects or "")

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings


def load_settings(path: Path) -> Settings:
    return _checked(written_settings(path), f" in {path}")


def checked_settings(values: dict[str, Any]) -> Settings:
    """As they would be if the file held these values."""
    return _checked(values, "")


def save_setting(path: Path, name: str, value: str | bool | None) -> None:
    """An empty value restores the default. The person's comments and layout are kept."""
    import tomlkit

    written_settings(path)
    document = tomlkit.parse(_text_of(path) if path.exists() else "format = 1\n")
    if value in (None, ""):
        if document.pop(name, None) is None:
            _check_name(name, "")
    else:
        _checked({name: value}, "")
        is_switch = Settings.model_fields[name].annotation is bool
        document[name] = TypeAdapter(bool).validate_python(value) if is_switch else value
    with needing_room(path.parent):
        write_private(path, tomlkit.dumps(document))


def checked_setting(name: str, value: str | bool | None) -> object:
    """As the file would hold it, for a setting that is kept elsewhere. Empty gives the default."""
    field = Settings.model_fields[name]
    try:
        kind: TypeAdapter[object] = TypeAdapter(field.rebuild_annotation())
        return kind.validate_python(str(value or "").strip() or field.default)
    except ValidationError as error:
        problem = error.errors()[0]["msg"]
        raise BadInput(f"The setting {name} cannot be {value!r}. {problem}.") from error


def written_settings(path: Path) -> dict[str, Any]:
    """What the file holds, unchecked."""
    try:
        return tomllib.loads(_text_of(path)) if path.exists() else {}
    except tomllib.TOMLDecodeError as error:
        raise BadInput(
            f"{path} is not valid TOML: {error}. Write each setting as name = 'value'."
        ) from error


def _text_of(path: Path) -> str:
    """Pasting from a web page brings no-break spaces. Those within a value are kept."""
    return _BEFORE_VALUE.sub(lambda m: m[0].replace("\N{NO-BREAK SPACE}", " "), read_text(path))


def _check_name(name: str, where: str) -> None:
    if name not in Settings.model_fields:
        fix = nearest_or_all(name, Settings.model_fields)
        raise BadInput(f"There is no setting {name!r}{where}. {fix}")


def _checked(values: dict[str, Any], where: str) -> Settings:
    for name in values:
        _check_name(name, where)
    try:
        return Settings(**values)
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        if values.get(name) != first["input"]:
            where = f" from HANDOFF_{name.upper()}"
        raise BadInput(
            f"The setting {name}{where} cannot be {first['input']!r}. {first['msg']}."
        ) from error
