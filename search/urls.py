from django.urls import path

from search import api, gallery, views
from search.copies import api as copies_api
from search.copies import views as copies_views
from search.regions import api as regions_api
from search.regions import views as regions_views

app_name = "search"
urlpatterns = [
    path("duplicates/", copies_views.duplicates, name="duplicates"),
    path("duplicates/settled/", copies_views.settled, name="settled"),
    path("regions/", regions_views.indexes, name="regions"),
    path("api/v1/images/<int:image_id>/copies/", copies_api.Copies.as_view()),
    path("api/v1/duplicates/", copies_api.Groups.as_view()),
    path("api/v1/duplicates/rulings/", copies_api.Rulings.as_view()),
    path("api/v1/duplicates/rulings/<int:number>/", copies_api.OneRuling.as_view()),
    path("api/v1/regions/", regions_api.Indexes.as_view()),
    path("api/v1/regions/<int:collection>/", regions_api.OneIndex.as_view()),
    path("facets/", gallery.grid_facets, name="facets"),
    path("images/<int:image_id>/similar/", gallery.similar, name="similar"),
    path("explore/folders/", views.folders, name="folders"),
    path("explore/clusters/", views.clusters, name="clusters"),
    path("api/v1/folders/", api.Folders.as_view()),
    path("api/v1/folders/images/", api.FolderImages.as_view()),
    path("api/v1/clusters/<str:descriptor>/", api.Clusters.as_view()),
    path("api/v1/clusters/<str:descriptor>/<int:medoid>/", api.ClusterMembers.as_view()),
]
