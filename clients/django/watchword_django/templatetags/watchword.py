from typing import Any

from django import template

register = template.Library()


@register.inclusion_tag("watchword/recorder.html", takes_context=True)
def watchword_recorder(context: template.Context, nonce: object = None) -> dict[str, Any]:
    """Records the login form on this page, and says so. `nonce` is for a page with a CSP."""
    form = getattr(getattr(context, "request", None), "POST", {})
    return {
        # A lazy nonce is false until it has been read, so only its text can be tested.
        "nonce": watchword_nonce(context) if nonce is None else str(nonce),
        # The choice outlasts a mistyped password.
        "shared": bool(form.get("watchword_shared")),
    }


@register.simple_tag(takes_context=True)
def watchword_nonce(context: template.Context) -> str:
    """The page's nonce, where Django or django-csp keeps it, or else nothing."""
    nonce = context.get("csp_nonce", getattr(getattr(context, "request", None), "csp_nonce", None))
    return "" if nonce is None else str(nonce)
