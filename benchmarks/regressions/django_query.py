import django
from django.conf import settings
from django.db import models


def setup():
    settings.configure(DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}})
    django.setup()
    columns = {f"column_{number}": models.IntegerField() for number in range(20)}
    meta = type("Meta", (), {"app_label": "shop"})
    return type("Order", (models.Model,), {"__module__": "shop", "Meta": meta, **columns})


def run(model):
    return model.objects.all().query.sql_with_params()
