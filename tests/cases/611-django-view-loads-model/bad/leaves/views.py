import json
from django.http import JsonResponse
from rest_framework.decorators import api_view
from .service import Diagnosis

@api_view(["POST"])
def diagnose(request):
    return JsonResponse({"label": Diagnosis().label(json.loads(request.body))})
