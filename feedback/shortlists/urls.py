from django.urls import include, path

from feedback.shortlists import api, shared_views, views

app_name = "shortlists"

shortlist_pages = [
    path("", views.one, name="one"),
    path("rename/", views.rename, name="rename"),
    path("remove/", views.remove, name="remove"),
    path("revoke/", views.revoke, name="revoke"),
    path("delete/", views.delete, name="delete"),
]
shared_pages = [
    path("", shared_views.shortlist, name="shared"),
    path("download/", shared_views.download, name="shared_download"),
    path("<int:image_id>/", shared_views.picture, name="shared_picture"),
    path("<int:image_id>/small/", shared_views.small, name="shared_small"),
    path("<int:image_id>/large/", shared_views.large, name="shared_large"),
]
shortlist_calls = [
    path("", api.OneShortlist.as_view()),
    path("images/", api.Entries.as_view()),
    path("images/<int:image_id>/", api.OneEntry.as_view()),
    path("download/", api.Download.as_view(), name="download"),
    path("links/", api.Links.as_view(), name="links"),
    path("links/<int:link_id>/", api.OneLink.as_view()),
]

urlpatterns = [
    path("shortlists/", views.overview, name="overview"),
    path("shortlists/choices/", views.choices, name="choices"),
    path("shortlists/selection.zip", views.download_selection, name="download_selection"),
    path("shortlists/<int:shortlist_id>/", include(shortlist_pages)),
    path("shared/<slug:secret>/", include(shared_pages)),
    path("searches/saved/", views.saved_searches, name="saved_searches"),
    path("searches/saved/<int:saved_id>/", views.saved_search, name="saved_search"),
    path("searches/saved/<int:saved_id>/seen/", views.catch_up, name="catch_up"),
    path("searches/saved/<int:saved_id>/forget/", views.forget, name="forget"),
    path("api/v1/shortlists/", api.Shortlists.as_view(), name="shortlists"),
    path("api/v1/shortlists/<int:shortlist_id>/", include(shortlist_calls)),
    path("api/v1/saved-searches/", api.SavedSearches.as_view()),
    path("api/v1/saved-searches/<int:saved_id>/", api.OneSavedSearch.as_view()),
    path("api/v1/saved-searches/<int:saved_id>/new/", api.NewImages.as_view()),
    path("api/v1/saved-searches/<int:saved_id>/seen/", api.Seen.as_view()),
]
