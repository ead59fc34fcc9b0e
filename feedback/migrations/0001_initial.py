import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("library", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Session",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.UUIDField(default=uuid.uuid4, unique=True)),
                (
                    "goal",
                    models.CharField(
                        choices=[
                            ("category", "More like these"),
                            ("target", "I'll know it when I see it"),
                            ("one-of", "One of several labels"),
                        ],
                        default="category",
                        max_length=10,
                    ),
                ),
                ("private", models.BooleanField(default=False)),
                ("text", models.TextField(blank=True)),
                ("examples", models.JSONField(default=list)),
                ("filters", models.JSONField(default=dict)),
                ("pictures", models.JSONField(default=list)),
                ("palette", models.JSONField(default=list)),
                ("layout", models.JSONField(default=list)),
                ("ignore", models.JSONField(default=list)),
                ("order", models.CharField(default="best", max_length=10)),
                ("method", models.CharField(blank=True, max_length=40)),
                ("descriptors", models.JSONField(default=list)),
                ("page_size", models.PositiveSmallIntegerField(default=25)),
                ("label", models.CharField(blank=True, max_length=200)),
                ("saved", models.BooleanField(default=False)),
                ("question", models.CharField(blank=True, max_length=64)),
                ("import_digest", models.CharField(blank=True, max_length=64)),
                ("staged", models.BooleanField(default=False)),
                ("started", models.DateTimeField(default=django.utils.timezone.now)),
                ("last_marked", models.DateTimeField(null=True)),
                ("revision", models.BigIntegerField(db_index=True, default=0)),
                (
                    "follows",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="feedback.session"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="searches",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Round",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "Open"), ("answered", "Answered"), ("left", "Left"), ("undone", "Undone")],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("page", models.JSONField()),
                ("outlook", models.JSONField(default=dict)),
                ("draft", models.JSONField(default=dict)),
                ("closed_by", models.CharField(blank=True, max_length=64)),
                (
                    "led_to",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="feedback.round"
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rounds",
                        to="feedback.session",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Mark",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "value",
                    models.CharField(
                        choices=[("yes", "Yes"), ("no", "No"), ("unsure", "Unsure"), ("seen", "Seen")], max_length=6
                    ),
                ),
                ("prompted", models.BooleanField(default=False)),
                ("round", models.PositiveIntegerField(default=0)),
                ("time", models.DateTimeField()),
                (
                    "image",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="marks", to="library.image"
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="marks",
                        to="feedback.session",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("file", models.FileField(upload_to="examples")),
                ("is_used", models.BooleanField(default=False)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="session",
            constraint=models.UniqueConstraint(
                condition=models.Q(("import_digest", ""), _negated=True),
                fields=("import_digest",),
                name="imported_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="round",
            constraint=models.UniqueConstraint(fields=("session", "number"), name="one_round_per_number"),
        ),
        migrations.AddConstraint(
            model_name="mark",
            constraint=models.UniqueConstraint(fields=("session", "image"), name="one_mark_per_image"),
        ),
    ]
