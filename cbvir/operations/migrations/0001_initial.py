from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Failure",
            fields=[
                ("task", models.CharField(max_length=100, primary_key=True, serialize=False)),
                ("error", models.TextField()),
                ("time", models.DateTimeField()),
                ("count", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Pulse",
            fields=[
                ("queue", models.CharField(max_length=20, primary_key=True, serialize=False)),
                ("time", models.DateTimeField()),
            ],
        ),
    ]
