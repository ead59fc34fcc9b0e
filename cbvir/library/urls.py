from django.urls import path, re_path

from cbvir.library import admin_views, api, views

app_name = "library"
urlpatterns = [
    path("", views.grid, name="grid"),
    path("status/", views.status, name="status"),
    path("images/<int:pk>/", views.image, name="image"),
    path("sources/", admin_views.source_list, name="sources"),
    re_path(r"^sources/(?P<pk>[0-9]{1,18})/(?P<name>rescan|rule|move|purge|retry)/$", admin_views.act, name="act"),
    path("problems/", admin_views.problem_list, name="problems"),
    path("api/v1/images/", api.Images.as_view()),
    path("api/v1/images/<int:pk>/", api.OneImage.as_view()),
    path("api/v1/images/<int:pk>/thumbnail/", api.Thumbnail.as_view(), name="thumbnail"),
    path("api/v1/images/<int:pk>/preview/", api.Preview.as_view(), name="preview"),
    path("api/v1/images/<int:pk>/original/", api.Original.as_view(), name="original"),
]
