from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from cbvir.accounts import admin_views, api, views

app_name = "accounts"
urlpatterns = [
    path("login/", LoginView.as_view(template_name="accounts/login.html"), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("join/<str:secret>/", views.join, name="join"),
    path("account/", views.account, name="account"),
    path("people/", admin_views.everybody, name="people"),
    path("people/<int:user_id>/", admin_views.person, name="person"),
    path("collections/", admin_views.collections, name="collections"),
    path("collections/save/", admin_views.save_collection, name="save_collection"),
    path("groups/save/", admin_views.save_group, name="save_group"),
    path("api/v1/me/", api.Me.as_view()),
    path("api/v1/tokens/", api.Tokens.as_view()),
    path("api/v1/tokens/<int:token_id>/", api.OneToken.as_view()),
    path("api/v1/invitations/", api.Invitations.as_view()),
    path("api/v1/users/", api.People.as_view()),
    path("api/v1/users/<int:user_id>/", api.Person.as_view()),
    path("api/v1/users/<int:user_id>/password-link/", api.PasswordLink.as_view()),
    path("api/v1/groups/", api.Groups.as_view()),
    path("api/v1/groups/<int:group_id>/", api.OneGroup.as_view()),
    path("api/v1/collections/", api.Collections.as_view()),
    path("api/v1/collections/<int:collection_id>/", api.OneCollection.as_view()),
    path("api/v1/settings/", api.Settings.as_view()),
]
