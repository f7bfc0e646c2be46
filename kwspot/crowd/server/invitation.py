"""Settling what must outlive a restart: the links, the codes and the budget."""

import secrets
from dataclasses import asdict, replace
from urllib.parse import quote

from kwspot.aggregation.allocation.terms import Limits
from kwspot.crowd.server.terms import CONSENT, Invitation
from kwspot.errors import KwspotError
from kwspot.study.store import Study


def settle(study: Study, given: Invitation) -> Invitation:
    """Fill the gaps in `given` from the study's memory and the defaults, and remember the whole."""
    defaults = Invitation(
        access_key=secrets.token_hex(8),
        owner_secret=secrets.token_hex(16),
        title="Listening study",
        consent=CONSENT,
        id_parameters=("PROLIFIC_PID", "participantId", "response_id", "worker"),
        completion_code=_code(),
        screen_out_code=_code(),
        no_consent_code=_code(),
    )
    with study.transaction():
        stated = {name: value for name, value in asdict(given).items() if value}
        invitation = Invitation(**asdict(defaults) | study.setting("invitation", {}) | stated)
        if invitation.owner_secret == invitation.access_key:
            raise KwspotError("the owner's secret must differ from the access key workers get.")
        if "/" in invitation.owner_secret:
            raise KwspotError("the owner's secret is part of a link, so it cannot hold a '/'.")
        if invitation.redirect and not invitation.redirect.startswith(("https://", "http://")):
            raise KwspotError(f"the redirect {invitation.redirect!r} must start with https://.")
        study.set_setting("invitation", asdict(invitation))
    return invitation


def settle_budget(study: Study, given: Limits) -> Limits:
    """`given`, with the budget last stated if it states none, so that a restart spends no more."""
    if given.budget is None and given.per_task is None:
        return replace(given, **study.setting("budget", {}))
    with study.transaction():
        study.set_setting("budget", {"budget": given.budget, "per_task": given.per_task})
    return given


def farewell(invitation: Invitation, code: str) -> dict[str, str]:
    """The code for the last screen, and the address at which to hand it in, if there is one."""
    return {"code": code, "redirect": invitation.redirect.replace("{code}", quote(code))}


def matches(given: str, secret: str) -> bool:
    """Compare in a time that does not tell how much was right."""
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def _code() -> str:
    return "".join(secrets.choice("ACDEFHJKMNPRTUVWXY3479") for _ in range(8))  # no look-alikes
