from django.urls import path

from taxonomy.exchange import api, views

app_name = "exchange"
urlpatterns = [
    path("import/", views.import_page, name="import"),
    path("import/vocabulary/", views.import_vocabulary, name="vocabulary"),
    path("import/promote/", views.promote, name="promote"),
    path("import/feedback/", views.import_feedback, name="feedback"),
    path("export/", views.export_page, name="export"),
    path("export/download/", views.download, name="download"),
    path("export/releases/", views.release, name="release"),
    path("export/releases/delete/", views.delete_release, name="delete-release"),
    path("api/v1/vocabulary/import/", api.VocabularyImport.as_view()),
    path("api/v1/vocabulary/promote/", api.Promotion.as_view()),
    path("api/v1/feedback/import/", api.FeedbackImport.as_view()),
    path("api/v1/exports/<slug:kind>/", api.Export.as_view()),
    path("api/v1/releases/", api.Releases.as_view()),
    path("api/v1/releases/delete/", api.ReleaseDeletion.as_view()),
]
