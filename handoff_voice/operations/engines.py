"""Who judges, hears and speaks. A choice is tried first, and saved only if all of it works."""

import configparser
import os
from contextlib import suppress
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from pydantic import Field, SecretStr

from handoff_voice.domain.base import Nothing, Value
from handoff_voice.domain.errors import BadInput, HandoffError
from handoff_voice.domain.events import SettingsChanged
from handoff_voice.operations.doctor import Check
from handoff_voice.runs.context import Context
from handoff_voice.runs.providers.keys import KEYED_PROVIDERS, key_from_environment, store_key
from handoff_voice.store.files import read_text
from handoff_voice.store.secrets import PendingSecrets
from handoff_voice.store.settings import Settings, checked_settings, save_setting

KeySource = Literal["stored", "environment"]
_OF_A_PROVIDER = ("model_id", "model_fallback", "model_price")


class Engines(Value):
    model: str
    recogniser: str
    voice: str
    """These two are never `auto`, but what that comes to."""
    model_id: str | None
    model_url: str | None
    aws_region: str | None
    aws_profile: str | None
    aws_profiles: dict[str, str]
    """Those on this computer, each with its region if it has one."""
    keys: dict[str, KeySource]


class ChooseEngines(Value):
    """What is None stays as it is, and what is empty is cleared."""

    model: str | None = None
    recogniser: str | None = None
    voice: str | None = None
    model_id: str | None = None
    model_url: str | None = None
    aws_region: str | None = None
    aws_profile: str | None = None
    keys: dict[str, SecretStr] = Field(default_factory=dict)


class EngineCheck(Check):
    setting: Literal["model", "recogniser", "voice"]


class Chosen(Value):
    saved: bool
    checks: list[EngineCheck]


class SetKey(Value):
    provider: str
    key: SecretStr | None
    """None forgets it."""


def engines(context: Context, request: Nothing) -> Engines:
    settings, keys = context.settings, _keys(context)
    has_aws = settings.aws_region or settings.aws_profile
    automatic = "aws" if has_aws else "groq" if "groq" in keys else "local"
    values = settings.model_dump(include=set(Engines.model_fields))
    values |= {name: automatic for name in ("recogniser", "voice") if values[name] == "auto"}
    return Engines(**values, aws_profiles=_aws_profiles(), keys=keys)


def choose_engines(context: Context, request: ChooseEngines) -> Chosen:
    from handoff_voice.operations.engine_trials import try_engines

    now = engines(context, Nothing())
    changes, secrets = _changes(now, request), PendingSecrets(context.secrets)
    wanted = checked_settings(context.settings.model_dump() | changes)
    _refuse_overridden(wanted, changes)
    old_url = context.settings.model_url
    if moves := bool(old_url) and _host(wanted.model_url) != _host(old_url):
        # One server's key is not shown to another.
        secrets.delete("openai")
    for provider, key in request.keys.items():
        store_key(secrets, provider, key.get_secret_value())
    checks = try_engines(context, wanted, secrets)
    if any(check.status == "failed" for check in checks):
        return Chosen(saved=False, checks=checks)
    with context.home.lock("settings"):
        file = context.home.settings_file
        # First what keeps a crash from sending speech, or a key, where it was not meant to go.
        save_setting(file, "recogniser", now.recogniser)
        save_setting(file, "voice", now.voice)
        if moves:
            context.secrets.delete("openai")
            save_setting(file, "model_url", wanted.model_url)
        secrets.commit()
        for name, value in changes.items():
            save_setting(file, name, value)
    context.emit(SettingsChanged())
    return Chosen(saved=True, checks=checks)


def set_key(context: Context, request: SetKey) -> Nothing:
    key = None if request.key is None else request.key.get_secret_value()
    store_key(context.secrets, request.provider.strip().lower(), key)
    context.emit(SettingsChanged())
    return Nothing()


def _changes(now: Engines, request: ChooseEngines) -> dict[str, str | None]:
    # Spelled out, since under `auto` a new key or region would send speech away unasked.
    changes: dict[str, str | None] = {"recogniser": now.recogniser, "voice": now.voice}
    if request.model not in (None, now.model):
        changes |= dict.fromkeys(_OF_A_PROVIDER)
    if "aws" in request.keys:
        changes["aws_profile"] = None
    given = request.model_dump(exclude_none=True, exclude={"keys"})
    return changes | {name: value.strip() or None for name, value in given.items()}


def _refuse_overridden(wanted: Settings, changes: dict[str, str | None]) -> None:
    for name, value in changes.items():
        if getattr(wanted, name) not in (value, "auto"):
            variable = f"HANDOFF_{name.upper()}"
            raise BadInput(f"{variable} overrides that choice. Unset it, and start Handoff again.")


def _host(url: str | None) -> str:
    return urlsplit(url or "").netloc


def _keys(context: Context) -> dict[str, KeySource]:
    found: dict[str, KeySource] = {}
    for provider in KEYED_PROVIDERS:
        # A locked keyring must not keep anyone from choosing the local engines.
        with suppress(HandoffError):
            if key_from_environment(provider):
                found[provider] = "environment"
            elif context.secrets.get(provider):
                found[provider] = "stored"
    return found


def _aws_profiles() -> dict[str, str]:
    """Read here, since boto3 is too heavy for the daemon."""
    profiles: dict[str, str] = {}
    files = {"AWS_SHARED_CREDENTIALS_FILE": "credentials", "AWS_CONFIG_FILE": "config"}
    for variable, name in files.items():
        parser = configparser.RawConfigParser(strict=False)
        with suppress(HandoffError, configparser.Error):
            parser.read_string(read_text(Path(os.getenv(variable, f"~/.aws/{name}")).expanduser()))
        for section in parser.sections():
            if name == "credentials" or section == "default" or section.startswith("profile "):
                profile = section.removeprefix("profile ").strip()
                profiles[profile] = parser[section].get("region") or profiles.get(profile, "")
    return dict(sorted(profiles.items()))
