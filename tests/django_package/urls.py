"""The README's project, with one view of each kind that demands the factor."""

from allauth.account.decorators import reauthentication_required
from allauth.account.views import PasswordChangeView
from django.contrib.admin import AdminSite
from django.contrib.admin.views.decorators import staff_member_required
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.urls import include, path
from django.utils.decorators import method_decorator
from django.views import View
from django_otp.admin import OTPAdminSite
from django_otp.decorators import otp_required
from shop.urls import urlpatterns as readme_patterns
from watchword_django.guard import factor_required


def secret(request):
    return HttpResponse("Secret.")


async def async_secret(request):
    return secret(request)


@method_decorator(factor_required, name="get")
class SecretView(View):
    def get(self, request):
        return secret(request)


@method_decorator([login_required, reauthentication_required(allow_get=True)], name="dispatch")
class RecentView(View):
    def get(self, request):
        return secret(request)


class OwnRecentView(RecentView):
    pass


class OwnPasswordView(PasswordChangeView):
    pass


urlpatterns = [
    *readme_patterns,
    path("_allauth/", include("allauth.headless.urls")),
    path("async/", factor_required(async_secret)),
    path("class/", SecretView.as_view()),
    path("django-password/", auth_views.PasswordChangeView.as_view()),
    path("own-admin/", AdminSite("own").urls),
    path("own-password/", OwnPasswordView.as_view()),
    path("otp/", otp_required(secret, login_url="/")),
    path("otp-admin/", OTPAdminSite().urls),
    path("recent/", reauthentication_required(secret)),
    path("recent/app/", reauthentication_required(app="allauth.account")(secret)),
    path("recent/class/", OwnRecentView.as_view()),
    path("recent/get/", login_required(reauthentication_required(allow_get=True)(secret))),
    path("signed-in/", login_required(secret)),
    path("staff/", staff_member_required(secret)),
]
