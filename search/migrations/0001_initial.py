import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("library", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Kinship",
            fields=[
                (
                    "image",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="kinship",
                        serialize=False,
                        to="library.image",
                    ),
                ),
                ("pending", models.BooleanField(default=True)),
                ("stack", models.BigIntegerField(db_index=True, null=True)),
                ("group", models.BigIntegerField(db_index=True, null=True)),
                ("merit", models.BigIntegerField(default=0)),
            ],
            options={
                "indexes": [
                    models.Index(condition=models.Q(("pending", True)), fields=["image"], name="pending_kinships")
                ],
            },
        ),
        migrations.CreateModel(
            name="Recipe",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("model", "Model"), ("descriptor", "Descriptor"), ("look", "Look")], max_length=10
                    ),
                ),
                ("name", models.TextField()),
                ("version", models.CharField(max_length=80)),
                ("is_active", models.BooleanField(default=False)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("mean", models.BinaryField(null=True)),
                ("mean_of", models.BigIntegerField(default=0)),
                ("written_since_mean", models.BigIntegerField(default=0)),
                ("problem", models.TextField(blank=True)),
                ("retry_at", models.DateTimeField(null=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("kind", "model")), fields=("version",), name="one_recipe_per_model"
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("is_active", True), ("kind", "model")), fields=("kind",), name="one_active"
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("kind", "descriptor")), fields=("name",), name="one_per_descriptor"
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("kind", "look")), fields=("name",), name="one_per_look"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="RegionIndex",
            fields=[
                (
                    "collection",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="accounts.collection",
                    ),
                ),
                ("queued_up_to", models.BigIntegerField(default=0, null=True)),
                (
                    "recipe",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="search.recipe"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Ruling",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("kept", "Kept"), ("dismissed", "Dismissed"), ("different", "Different")],
                        max_length=10,
                    ),
                ),
                ("time", models.DateTimeField(default=django.utils.timezone.now)),
                ("images", models.ManyToManyField(related_name="duplicate_rulings", to="library.image")),
                (
                    "kept",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="library.image"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Regions",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("lease", models.BigIntegerField(editable=False, null=True)),
                ("pending", models.BooleanField(default=True)),
                ("revision", models.BigIntegerField(default=0)),
                ("data", models.BinaryField(null=True)),
                (
                    "image",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="regions", to="library.image"
                    ),
                ),
                (
                    "recipe",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="regions",
                        to="search.recipe",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["recipe", "revision"], name="search_regi_recipe__c274e0_idx"),
                    models.Index(
                        condition=models.Q(("pending", True)), fields=["recipe", "id"], name="pending_regions"
                    ),
                ],
                "constraints": [models.UniqueConstraint(fields=("recipe", "image"), name="regions_once_per_image")],
            },
        ),
        migrations.CreateModel(
            name="Vector",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("lease", models.BigIntegerField(editable=False, null=True)),
                ("pending", models.BooleanField(default=True)),
                ("revision", models.BigIntegerField(default=0)),
                ("data", models.BinaryField(null=True)),
                (
                    "image",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="vectors", to="library.image"
                    ),
                ),
                (
                    "recipe",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="vectors",
                        to="search.recipe",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["recipe", "revision"], name="search_vect_recipe__2310c2_idx"),
                    models.Index(
                        condition=models.Q(("pending", True)), fields=["recipe", "id"], name="pending_vectors"
                    ),
                ],
                "constraints": [models.UniqueConstraint(fields=("recipe", "image"), name="one_vector_per_image")],
            },
        ),
    ]
