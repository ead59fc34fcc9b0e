from django.urls import include, path

from feedback import api, views

app_name = "feedback"

session_calls = [
    path("", api.Current.as_view()),
    path("rounds/", api.Rounds.as_view(), name="rounds"),
    path("draft/", api.Draft.as_view(), name="draft"),
    path("query/", api.Revision.as_view(), name="query"),
    path("undo/", api.Undo.as_view()),
    path("matches/", api.LikelyMatches.as_view()),
    path("facets/", api.Facets.as_view()),
    path("marks/", api.Marks.as_view()),
    path("marks/<int:image_id>/", api.OneMark.as_view()),
]

urlpatterns = [
    path("explore/", views.explore, name="explore"),
    path("search/", views.ask, name="ask"),
    path("searches/", views.history, name="history"),
    path("searches/new/", views.start, name="start"),
    path("searches/<int:session_id>/", views.session, name="session"),
    path("searches/<int:session_id>/query/", views.revise, name="revise"),
    path("searches/<int:session_id>/facets/", views.facets, name="facets"),
    path("searches/<int:session_id>/undo/", views.undo, name="undo"),
    path("api/v1/methods/", api.Methods.as_view()),
    path("api/v1/examples/", api.Uploads.as_view(), name="uploads"),
    path("api/v1/examples/<int:upload_id>/", api.OneUpload.as_view(), name="upload"),
    path("api/v1/sessions/", api.Sessions.as_view(), name="sessions"),
    path("api/v1/sessions/<int:session_id>/", include(session_calls)),
]
