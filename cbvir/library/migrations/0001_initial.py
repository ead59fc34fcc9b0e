import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import cbvir.accounts.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Host",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=300, unique=True)),
                ("free_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Correction",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("time", models.DateTimeField(default=django.utils.timezone.now)),
                ("origin", models.CharField(blank=True, max_length=200)),
                (
                    "state",
                    models.CharField(
                        choices=[("draft", "Draft"), ("standing", "Standing"), ("undone", "Undone")],
                        default="draft",
                        max_length=10,
                    ),
                ),
                ("based_on", models.BigIntegerField()),
                ("made", models.BigIntegerField(default=0)),
                ("turned", models.BigIntegerField(default=0)),
                ("reached", models.BigIntegerField(null=True)),
                (
                    "actor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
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
                ("credit", models.TextField(blank=True)),
                ("rights", models.TextField(blank=True)),
                ("reference", models.TextField(blank=True)),
                ("place", models.TextField(blank=True)),
                ("rating", models.SmallIntegerField(null=True)),
                ("taken", models.CharField(blank=True, max_length=19)),
                ("latitude", models.FloatField(null=True)),
                ("longitude", models.FloatField(null=True)),
                ("keywords", models.JSONField(default=list)),
                ("encoding_guessed", models.BooleanField(default=False)),
                ("corrections", models.JSONField(default=dict)),
                ("in_file", models.JSONField(default=dict)),
                ("words", models.TextField(blank=True)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["picture", "pace"], name="image_by_picture"),
                    models.Index(fields=["width", "height"], name="image_by_shape"),
                    models.Index(fields=["taken", "id", "state", "picture"], name="image_by_date"),
                ],
            },
        ),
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
                (
                    "collection",
                    models.ForeignKey(
                        default=cbvir.accounts.models.first_collection,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="sources",
                        to="accounts.collection",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Remote",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("allowed_hosts", models.JSONField(default=list)),
                ("is_due", models.BooleanField(default=False)),
                ("listed", models.DateTimeField(null=True)),
                ("troubles", models.JSONField(default=dict)),
                (
                    "source",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="remote", to="library.source"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("field", models.CharField(max_length=20)),
                ("before", models.TextField(blank=True)),
                ("after", models.TextField(blank=True)),
                ("follows_file", models.BooleanField(default=False)),
                (
                    "correction",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="changes",
                        to="library.correction",
                    ),
                ),
                (
                    "image",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="changes", to="library.image"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("correction", "image", "field"), name="one_change_of_a_field")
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
                ("fetch_at", models.DateTimeField(null=True)),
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
                    models.Index(
                        condition=models.Q(("fetch_at__isnull", False)), fields=["fetch_at"], name="location_to_fetch"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("path", models.TextField()),
                ("address", models.TextField()),
                ("facts", models.JSONField(default=dict)),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="library.source",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("source", "address"), name="one_item_at_an_address")],
            },
        ),
    ]
