from django.contrib.auth.decorators import login_not_required
from django.urls import include, path, re_path
from django.views.decorators.cache import cache_control
from django.views.i18n import JavaScriptCatalog

from cbvir import api, views

ROOMS = (
    "cbvir.accounts",
    "cbvir.library",
    "cbvir.openapi",
    "cbvir.operations",
    "search",
    "feedback",
    "feedback.shortlists",
    "taxonomy",
    "taxonomy.campaigns",
    "taxonomy.exchange",
)

handler500 = api.server_error
translations = login_not_required(cache_control(private=True, max_age=3600)(JavaScriptCatalog.as_view()))

urlpatterns = [
    path("translations.js", translations, name="translations"),
    path("settings/", views.library_settings, name="settings"),
    *(path("", include(f"{app}.urls")) for app in ROOMS),
    re_path(r"^api/", api.no_such_call),
]
