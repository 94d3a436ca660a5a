from typing import Any

from django.db import migrations


def record_standing_consents(apps: Any, schema_editor: Any) -> None:
    """Their times are known. Their wording was not kept, so it stays blank."""
    database = schema_editor.connection.alias
    consents = apps.get_model("watchword", "Consent").objects.using(database)
    record = apps.get_model("watchword", "ConsentRecord")
    record.objects.using(database).bulk_create(
        (
            record(user_id=user, given_at=at)
            for user, at in consents.values_list("user", "given_at")
        ),
        batch_size=1000,
    )


class Migration(migrations.Migration):
    dependencies = [("watchword", "0002_consent_records_and_one_device")]

    operations = [migrations.RunPython(record_standing_consents, migrations.RunPython.noop)]
