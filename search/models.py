from collections.abc import Iterator

import numpy as np
from django.db import models
from django.db.models import Q
from django.utils import timezone
from more_itertools import chunked

from cbvir.accounts.models import Collection
from cbvir.library.models import Image
from cbvir.models import Claimable
from search.space import Ids, Vectors

CHUNK = 5000


class Recipe(models.Model):
    """One way of turning a picture into a vector: an embedding model or a descriptor, at one version."""

    class Kind(models.TextChoices):
        MODEL = "model"
        DESCRIPTOR = "descriptor"
        LOOK = "look"  # see `search.looks`

    kind = models.CharField(max_length=10, choices=Kind)
    # A model's hub name or folder, or a descriptor's name.
    name = models.TextField()
    version = models.CharField(max_length=80)
    # Of the models, exactly one is active. Another may be building beside it.
    is_active = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)

    mean = models.BinaryField(null=True)
    mean_of = models.BigIntegerField(default=0)  # how many vectors there were when the mean was taken
    written_since_mean = models.BigIntegerField(default=0)

    problem = models.TextField(blank=True)
    retry_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["version"], condition=Q(kind="model"), name="one_recipe_per_model"),
            models.UniqueConstraint(fields=["kind"], condition=Q(kind="model", is_active=True), name="one_active"),
            models.UniqueConstraint(fields=["name"], condition=Q(kind="descriptor"), name="one_per_descriptor"),
            models.UniqueConstraint(fields=["name"], condition=Q(kind="look"), name="one_per_look"),
        ]

    def __str__(self) -> str:
        return self.name

    def pack(self, vector: Vectors) -> bytes:
        return vector.astype(self.stored_type).tobytes()

    def unpack(self, rows: list[bytes]) -> Vectors:
        return np.frombuffer(b"".join(rows), self.stored_type).reshape(len(rows), -1).astype(np.float32)

    def written_after(self, revision: int) -> "models.QuerySet[Vector]":
        return self.vectors.filter(revision__gt=revision)

    def chunks(self, after: int, up_to: int) -> Iterator[tuple[Ids, list[bytes]]]:
        """The images and stored vectors of those revisions, oldest first."""
        written = self.written_after(after).filter(revision__lte=up_to).order_by("revision")
        rows = written.values_list("image", "data").iterator(CHUNK)
        for chunk in chunked(rows, CHUNK):
            ids, data = zip(*chunk, strict=True)
            yield np.array(ids), list(data)

    @property
    def stored_type(self) -> str:
        # Half precision is finer than the model's own rounding. Descriptors have no fixed range.
        return "<f2" if self.kind == self.Kind.MODEL else "<f4"


class Vector(Claimable):
    """The row is made, pending, with the image's thumbnail. An edited picture keeps its old data until redone."""

    recipe = models.ForeignKey(Recipe, models.CASCADE, related_name="vectors", db_index=False)
    image = models.ForeignKey(Image, models.PROTECT, related_name="vectors")
    pending = models.BooleanField(default=True)
    revision = models.BigIntegerField(default=0)  # 0 until it has data
    data = models.BinaryField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["recipe", "image"], name="one_vector_per_image")]
        indexes = [
            models.Index(fields=["recipe", "revision"]),
            models.Index(fields=["recipe", "id"], condition=Q(pending=True), name="pending_vectors"),
        ]

    def __str__(self) -> str:
        return f"the vector of image {self.image_id}"


class Kinship(models.Model):
    """Which other images show the same picture. It is derived, and a curator's word on it is a `Ruling`."""

    image = models.OneToOneField(Image, models.PROTECT, primary_key=True, related_name="kinship")
    pending = models.BooleanField(default=True)
    # Copies share a stack. A group is whole stacks and their near duplicates. The numbers mean nothing else.
    stack = models.BigIntegerField(null=True, db_index=True)
    group = models.BigIntegerField(null=True, db_index=True)
    merit = models.BigIntegerField(default=0)  # the highest stands for its stack

    class Meta:
        indexes = [models.Index(fields=["image"], condition=Q(pending=True), name="pending_kinships")]

    def __str__(self) -> str:
        return f"the kin of image {self.image_id}"


class Ruling(models.Model):
    """A curator's answer to a group of duplicates. Undoing it deletes the row, and the log keeps both."""

    class Kind(models.TextChoices):
        KEPT = "kept"  # `images` are hidden in favour of `kept`
        DISMISSED = "dismissed"  # all are wanted
        DIFFERENT = "different"  # all are wanted, and none is a copy

    kind = models.CharField(max_length=10, choices=Kind)
    images = models.ManyToManyField(Image, related_name="duplicate_rulings")
    kept = models.ForeignKey(Image, models.PROTECT, null=True, related_name="+")
    time = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"ruling {self.pk}"


class RegionIndex(models.Model):
    """An admin has turned the index of regions on for this collection."""

    collection = models.OneToOneField(Collection, models.CASCADE, primary_key=True, related_name="+")
    # How far its images have been queued for which model. Both start again when the model changes.
    recipe = models.ForeignKey(Recipe, models.SET_NULL, null=True, related_name="+")
    queued_up_to = models.BigIntegerField(null=True, default=0)  # an image's id, or empty once all are

    def __str__(self) -> str:
        return f"the regions of {self.collection}"


class Regions(Claimable):
    """One image's part of the index of regions: see `search.regions.codes`."""

    recipe = models.ForeignKey(Recipe, models.CASCADE, related_name="regions", db_index=False)
    image = models.ForeignKey(Image, models.PROTECT, related_name="regions")
    pending = models.BooleanField(default=True)
    revision = models.BigIntegerField(default=0)  # 0 until it has data
    data = models.BinaryField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["recipe", "image"], name="regions_once_per_image")]
        indexes = [
            models.Index(fields=["recipe", "revision"]),
            models.Index(fields=["recipe", "id"], condition=Q(pending=True), name="pending_regions"),
        ]

    def __str__(self) -> str:
        return f"the regions of image {self.image_id}"
