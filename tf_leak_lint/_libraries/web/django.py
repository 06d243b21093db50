"""Django, its REST framework, and Channels."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import (
    HTTP_VERBS,
    MESSAGE,
    REQUEST,
    decorator,
    registers,
    takes_first,
)

library = Library("django")
library.function("django.views.decorators.{csrf.csrf_exempt,http.require_*}")(decorator(REQUEST))
library.function("rest_framework.decorators.{api_view,action}")(decorator(REQUEST))
library.function("django.urls.{path,re_path} django.conf.urls.url")(registers(REQUEST, 1, "view"))
library.calls_overrides(
    "django.*View rest_framework.*View",
    dict.fromkeys((*HTTP_VERBS, "form_valid", "get_context_data", "create"), REQUEST),
)
library.calls_overrides(
    "rest_framework.*ViewSet",
    dict.fromkeys(("list", "create", "retrieve", "update", "perform_create"), REQUEST),
)
library.calls_overrides("channels.*Consumer", {"receive": MESSAGE, "receive_json": MESSAGE})
library.entry(needs="django rest_framework")(takes_first("request", invocation=REQUEST))
