import numpy as np
from django.db import models
from django.db.models import Q
from django.utils import timezone

from cbvir.library.models import Image
from cbvir.models import Claimable
from search.space import Vectors


class Recipe(models.Model):
    """One way of turning a picture into a vector: an embedding model or a descriptor, at one version."""

    class Kind(models.TextChoices):
        MODEL = "model"
        DESCRIPTOR = "descriptor"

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
        ]

    def __str__(self) -> str:
        return self.name

    def pack(self, vector: Vectors) -> bytes:
        return vector.astype(self._stored_type).tobytes()

    def unpack(self, rows: list[bytes]) -> Vectors:
        return np.frombuffer(b"".join(rows), self._stored_type).reshape(len(rows), -1).astype(np.float32)

    @property
    def _stored_type(self) -> str:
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
