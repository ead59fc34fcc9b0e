import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Source",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200, unique=True)),
                ("kind", models.CharField(default="folder", max_length=20)),
                ("root", models.TextField()),
                ("address", models.TextField(blank=True)),
                ("scans_asked", models.PositiveIntegerField(default=0)),
                ("scans_done", models.PositiveIntegerField(default=0)),
                ("scanned", models.DateTimeField(null=True)),
                ("trusts_empty", models.BooleanField(default=False)),
                ("notices", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="Image",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("lease", models.BigIntegerField(editable=False, null=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("present", "Present"),
                            ("missing", "Missing"),
                            ("unreadable", "Unreadable"),
                            ("purged", "Purged"),
                        ],
                        default="present",
                        max_length=10,
                    ),
                ),
                ("pace", models.SmallIntegerField(choices=[(0, "Paused"), (1, "Normal"), (2, "First")], default=1)),
                ("revision", models.BigIntegerField(db_index=True, default=0)),
                ("added", models.DateTimeField(default=django.utils.timezone.now)),
                ("edition", models.PositiveIntegerField(default=0)),
                ("format", models.CharField(blank=True, max_length=10)),
                ("size", models.BigIntegerField(default=0)),
                ("width", models.PositiveIntegerField()),
                ("height", models.PositiveIntegerField()),
                ("sample", models.CharField(blank=True, db_index=True, max_length=32)),
                ("checksum", models.CharField(blank=True, max_length=64)),
                ("picture", models.CharField(blank=True, max_length=64)),
                ("note", models.TextField(blank=True)),
                ("title", models.TextField(blank=True)),
                ("caption", models.TextField(blank=True)),
                ("creator", models.TextField(blank=True)),
                ("rights", models.TextField(blank=True)),
                ("place", models.TextField(blank=True)),
                ("rating", models.SmallIntegerField(null=True)),
                ("taken", models.CharField(blank=True, max_length=19)),
                ("latitude", models.FloatField(null=True)),
                ("longitude", models.FloatField(null=True)),
                ("keywords", models.JSONField(default=list)),
                ("words", models.TextField(blank=True)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["picture", "pace"], name="image_by_picture"),
                    models.Index(fields=["width", "height"], name="image_by_shape"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Rule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("folder", models.TextField(blank=True)),
                (
                    "treatment",
                    models.CharField(
                        choices=[("paused", "Paused"), ("first", "Brought forward"), ("excluded", "Excluded")],
                        max_length=10,
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="rules", to="library.source"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("source", "folder"), name="one_rule_for_a_folder")],
            },
        ),
        migrations.CreateModel(
            name="Location",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("presence", models.SmallIntegerField(choices=[(0, "Here"), (1, "Away"), (2, "Gone")], default=0)),
                (
                    "step",
                    models.SmallIntegerField(
                        choices=[(0, "Done"), (1, "Changed"), (2, "New"), (3, "Unsure")], default=0
                    ),
                ),
                ("pace", models.SmallIntegerField(choices=[(0, "Paused"), (1, "Normal"), (2, "First")], default=1)),
                ("stem", models.CharField(blank=True, db_index=True, max_length=100)),
                ("failures", models.SmallIntegerField(default=0)),
                ("path", models.TextField()),
                ("address", models.TextField(blank=True)),
                ("stamp", models.TextField(blank=True)),
                ("sidecar", models.TextField(blank=True)),
                ("sidecar_stamp", models.TextField(blank=True)),
                ("problem", models.TextField(blank=True)),
                ("skipped", models.CharField(blank=True, max_length=20)),
                (
                    "image",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="location",
                        to="library.image",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="locations", to="library.source"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(condition=models.Q(("step__gt", 0)), fields=["step", "pace"], name="location_waiting"),
                    models.Index(condition=models.Q(("presence__gt", 0)), fields=["presence"], name="location_absent"),
                ],
            },
        ),
    ]
