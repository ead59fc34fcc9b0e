"""Files in S3. A bucket that does not answer is `Unavailable`, so that no file is taken for lost or damaged."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from boto3.s3.transfer import TransferConfig
from botocore.exceptions import BotoCoreError, ClientError
from s3transfer.exceptions import RetriesExceededError
from storages.backends.s3 import S3Storage

from cbvir.errors import Unavailable

logger = logging.getLogger(__name__)


@contextmanager
def _answering() -> Iterator[None]:
    try:
        yield
    except (BotoCoreError, ClientError, RetriesExceededError) as error:
        logger.error("The storage failed: %s", error)
        raise Unavailable("The library's storage does not answer, or refuses. Try again in a moment.") from error


class Bucket(S3Storage):
    def __setstate__(self, state: dict[str, Any]) -> None:
        """It is pickled to the decoders' processes, and boto3's transfer settings do not survive that."""
        super().__setstate__(state | {"transfer_config": TransferConfig()})

    def get_object_parameters(self, name: str) -> dict[str, str]:
        """Or a .gz file would be labelled as an encoding, which some servers unpack on the way back."""
        return {"ContentType": "application/octet-stream"}

    def _open(self, name: str, mode: str = "rb") -> Any:
        with _answering():
            return super()._open(name, mode).open()  # downloads it now, and not at the first read

    def _save(self, name: str, content: Any) -> str:
        with _answering():
            return super()._save(name, content)

    def delete(self, name: str) -> None:
        with _answering():
            super().delete(name)

    def exists(self, name: str) -> bool:
        with _answering():
            return super().exists(name)

    def listdir(self, name: str) -> tuple[list[str], list[str]]:
        with _answering():
            return super().listdir(name)
