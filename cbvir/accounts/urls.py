from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from cbvir.accounts import views

app_name = "accounts"
urlpatterns = [
    path("login/", LoginView.as_view(template_name="accounts/login.html"), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("join/<str:secret>/", views.join, name="join"),
    path("people/", views.people, name="people"),
]
