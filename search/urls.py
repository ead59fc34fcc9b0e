from django.urls import path

from search import api, views

app_name = "search"
urlpatterns = [
    path("explore/folders/", views.folders, name="folders"),
    path("explore/clusters/", views.clusters, name="clusters"),
    path("api/v1/folders/", api.Folders.as_view()),
    path("api/v1/folders/images/", api.FolderImages.as_view()),
    path("api/v1/clusters/<str:descriptor>/", api.Clusters.as_view()),
    path("api/v1/clusters/<str:descriptor>/<int:medoid>/", api.ClusterMembers.as_view()),
]
