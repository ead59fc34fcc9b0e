from django.urls import path, re_path

from cbvir.library import admin_views, api, source_api, views
from cbvir.library.corrections import api as correction_api
from cbvir.library.corrections import views as correction_views

app_name = "library"
urlpatterns = [
    path("", views.grid, name="grid"),
    path("status/", views.status, name="status"),
    path("tiles/", views.tiles, name="tiles"),
    path("tiles/run/", views.run, name="run"),
    path("images/<int:pk>/", views.image, name="image"),
    path("images/<int:pk>/correct/", correction_views.picture, name="correct"),
    path("upload/", views.upload, name="upload"),
    path("corrections/", correction_views.overview, name="corrections"),
    path("corrections/captions.csv", correction_views.present_values, name="present_values"),
    path("corrections/<int:pk>/", correction_views.correction, name="correction"),
    path("sources/", admin_views.source_list, name="sources"),
    re_path(
        r"^sources/(?P<pk>[0-9]{1,18})/(?P<name>rescan|rule|move|hosts|purge|retry)/$", admin_views.act, name="act"
    ),
    path("problems/", admin_views.problem_list, name="problems"),
    path("api/v1/images/", api.Images.as_view()),
    path("api/v1/images/<int:pk>/", api.OneImage.as_view()),
    path("api/v1/images/<int:pk>/thumbnail/", api.Thumbnail.as_view(), name="thumbnail"),
    path("api/v1/images/<int:pk>/preview/", api.Preview.as_view(), name="preview"),
    path("api/v1/images/<int:pk>/original/", api.Original.as_view(), name="original"),
    path("api/v1/images/<int:pk>/corrections/", correction_api.OfImage.as_view()),
    path("api/v1/corrections/", correction_api.Corrections.as_view()),
    path("api/v1/corrections/table/", correction_api.Table.as_view()),
    path("api/v1/corrections/<int:pk>/", correction_api.OneCorrection.as_view()),
    path("api/v1/corrections/<int:pk>/changes/", correction_api.Changes.as_view()),
    path("api/v1/corrections/<int:pk>/undo/", correction_api.Undo.as_view()),
    path("api/v1/corrections/<int:pk>/redo/", correction_api.Redo.as_view()),
    path("api/v1/uploads/", source_api.Uploads.as_view(), name="uploads"),
    path("api/v1/sources/", source_api.Sources.as_view()),
    path("api/v1/sources/<int:pk>/", source_api.OneSource.as_view()),
    path("api/v1/sources/<int:pk>/rescan/", source_api.Rescan.as_view()),
    path("api/v1/sources/<int:pk>/rules/", source_api.Rules.as_view()),
    path("api/v1/sources/<int:pk>/retry/", source_api.Retry.as_view()),
    path("api/v1/sources/<int:pk>/purge/", source_api.Purge.as_view()),
    path("api/v1/problems/", source_api.Problems.as_view()),
    path("api/v1/progress/", source_api.Progress.as_view()),
]
