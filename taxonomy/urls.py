from django.urls import path

from taxonomy.api import categories as api
from taxonomy.api import review as review_api
from taxonomy.views import browsing, editing, review

app_name = "taxonomy"
urlpatterns = [
    path("categories/", browsing.tree, name="tree"),
    path("categories/graph/", browsing.graph, name="graph"),
    path("categories/unfiled/", browsing.unfiled, name="unfiled"),
    path("categories/new/", editing.create, name="create"),
    path("categories/members/", editing.rule, name="rule"),
    path("categories/<int:category_id>/", browsing.category, name="category"),
    path("categories/<int:category_id>/images/<int:image_id>/", browsing.member, name="member"),
    path("categories/<int:category_id>/decide/", editing.decide, name="decide"),
    path("categories/<int:category_id>/edit/", editing.edit, name="edit"),
    path("categories/<int:category_id>/merge/", editing.merge, name="merge"),
    path("categories/<int:category_id>/add/", editing.add, name="add"),
    path("organise/", browsing.organise, name="organise"),
    path("searches/<int:session_id>/save/", browsing.save, name="save"),
    path("review/", review.queue, name="queue"),
    path("review/proposals/<slug:key>/", review.answer, name="answer"),
    path("review/history/", review.history, name="history"),
    path("review/history/<int:decision_id>/undo/", review.undo, name="undo"),
    path("review/dashboard/", review.figures, name="dashboard"),
    path("review/contributors/<int:user_id>/", review.set_aside, name="set_aside"),
    path("api/v1/categories/", api.Categories.as_view()),
    path("api/v1/categories/unfiled/", api.Unfiled.as_view()),
    path("api/v1/categories/<int:category_id>/", api.OneCategory.as_view()),
    path("api/v1/categories/<int:category_id>/merge/", api.Merge.as_view()),
    path("api/v1/categories/<int:category_id>/split/", api.Split.as_view()),
    path("api/v1/categories/<int:category_id>/images/", api.Members.as_view()),
    path("api/v1/categories/<int:category_id>/images/<int:image_id>/", api.Member.as_view()),
    path("api/v1/categories/<int:category_id>/images/<int:image_id>/vote/", api.Vote.as_view(), name="vote"),
    path("api/v1/proposals/", review_api.Queue.as_view()),
    path("api/v1/proposals/<slug:key>/", review_api.OneProposal.as_view()),
    path("api/v1/decisions/", review_api.History.as_view()),
    path("api/v1/decisions/<int:decision_id>/undo/", review_api.Undo.as_view()),
    path("api/v1/dashboard/", review_api.Dashboard.as_view()),
    path("api/v1/contributors/", review_api.Contributors.as_view()),
    path("api/v1/contributors/<int:user_id>/", review_api.Contributor.as_view()),
]
