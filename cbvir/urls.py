from django.urls import include, path, re_path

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
urlpatterns = [
    path("settings/", views.library_settings, name="settings"),
    *(path("", include(f"{app}.urls")) for app in ROOMS),
    re_path(r"^api/", api.no_such_call),
]
