from django.urls import path

from taxonomy import api, views

app_name = "taxonomy"
urlpatterns = [
    path("categories/", views.tree, name="tree"),
    path("categories/unfiled/", views.unfiled, name="unfiled"),
    path("categories/<int:category_id>/", views.category, name="category"),
    path("categories/<int:category_id>/decide/", views.decide, name="decide"),
    path("organise/", views.organise, name="organise"),
    path("searches/<int:session_id>/save/", views.save, name="save"),
    path("api/v1/categories/", api.Categories.as_view()),
    path("api/v1/categories/unfiled/", api.Unfiled.as_view()),
    path("api/v1/categories/<int:category_id>/", api.OneCategory.as_view()),
    path("api/v1/categories/<int:category_id>/images/", api.Members.as_view()),
]
