from django.urls import include, path

from taxonomy.campaigns import api, views

app_name = "campaigns"

pages = [
    path("", views.grid, name="grid"),
    path("answer/", views.answer, name="answer"),
    path("undo/", views.undo, name="undo"),
    path("results/", views.results, name="results"),
    path("labels.csv", views.download, name="download"),
    path("change/", views.change, name="change"),
    path("audit/", views.audit, name="audit"),
    path("predictions/", views.predictions, name="predictions"),
]
calls = [
    path("", api.OneCampaign.as_view()),
    path("grids/", api.Grids.as_view()),
    path("answers/", api.Answers.as_view()),
    path("undo/", api.Undo.as_view()),
    path("flags/", api.Flags.as_view(), name="flags"),
    path("predictions/", api.Predictions.as_view()),
    path("labels/", api.Labels.as_view()),
]
urlpatterns = [
    path("campaigns/", views.overview, name="overview"),
    path("campaigns/new/", views.new, name="new"),
    path("campaigns/audit/", views.new_audit, name="new_audit"),
    path("campaigns/<int:campaign_id>/", include(pages)),
    path("api/v1/campaigns/", api.Campaigns.as_view()),
    path("api/v1/campaigns/audits/", api.Audits.as_view()),
    path("api/v1/campaigns/<int:campaign_id>/", include(calls)),
]
