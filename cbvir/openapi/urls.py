from django.urls import path

from cbvir.openapi import views

app_name = "openapi"
urlpatterns = [
    path("reference/", views.reference, name="reference"),
    path("api/v1/schema/", views.Document.as_view(), name="schema"),
]
