from django.urls import path

from cbvir.operations import views

app_name = "operations"
urlpatterns = [path("system/", views.status_page, name="status"), path("metrics", views.metrics)]
