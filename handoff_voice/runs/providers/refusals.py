"""An HTTP API's refusal, in words."""

from handoff_voice.connectors.excerpts import visible
from handoff_voice.runs.providers.keys import key_fix
from handoff_voice.runs.providers.protocol import Trouble, broken

_UNPAID = ("credit balance", "insufficient_quota", "billing", "spend limit", "usage limit")


def refusal(name: str, provider: str, model: str, status: int, body: object) -> Trouble:
    """`status` is 200 for an error that came in the middle of a stream."""
    details = body.get("error", body) if isinstance(body, dict) else body
    message = details.get("message", "") if isinstance(details, dict) else details or ""
    if status == 401:
        return Trouble(f"{name} does not accept your key. {key_fix(provider)}", "none")
    if status == 429 and "insufficient_quota" not in str(details):
        fix = "If it recurs, raise your plan's limits."
        return Trouble(f"{name} is limiting your requests. {fix}", "wait")
    if status == 402 or any(sign in str(details).lower() for sign in _UNPAID):
        return Trouble(f"Your {name} account is out of credit. Top it up in its console.", "none")
    if status == 404 or "decommissioned" in str(details):
        fix = "Check model_id and model_url." if provider == "openai" else "Set another model_id."
        return Trouble(f"{name} has no model {model}. {fix}", "other_model")
    if status >= 500:
        return Trouble(f"{name} is having trouble. If it lasts, choose another model.", "wait")
    if status < 400:
        return broken(name)
    said = visible(str(message))[:200].rstrip(".")
    return Trouble(
        f"{name} refused the request ({said or status}). Check your account and model_id.",
        "other_model",
    )
