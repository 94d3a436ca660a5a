from django.urls import path

from watchword_django import views

app_name = "watchword"
urlpatterns = [
    path("", views.consent_page, name="consent"),
    path("challenge/", views.challenge_page, name="challenge"),
    # The second script imports the first, so they lie side by side.
    path("recorder.js", views.script, {"name": "recorder"}, name="recorder"),
    path("challenge.js", views.script, {"name": "challenge"}, name="challenge_script"),
]
