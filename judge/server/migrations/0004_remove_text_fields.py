"""Removes the columns whose data the previous migration converted."""

from django.db import migrations


class Migration(migrations.Migration):
    """Drop the text columns of submissions, and the single roster."""

    dependencies = [("server", "0003_convert_stored_data")]

    operations = [
        migrations.RemoveField("course", "roster"),
        migrations.RemoveField("storedsubmission", "code"),
        migrations.RemoveField("storedsubmission", "record"),
        migrations.RemoveField("storedsubmission", "earlier"),
    ]
