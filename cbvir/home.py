"""The folder that holds one library: its secret key, its database and what is derived from them."""

import secrets
from pathlib import Path

import psutil
from filelock import FileLock

from cbvir import environment
from cbvir.errors import Invalid

DATABASE = "library.sqlite3"
SECRET_KEY = "secret-key"
NETWORK_FILE_SYSTEMS = {
    *("nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "webdav", "davfs", "ceph", "lustre"),
    *("fuse.sshfs", "fuse.glusterfs", "fuse.rclone", "fuse.s3fs"),
}


def create(home: Path) -> None:
    is_embedded = not environment.value("DATABASE_URL")
    if is_embedded and is_on_network(home):
        raise Invalid(
            f"The library's home {home} is on a network file system, where SQLite can lose data. Move it to a local "
            "disk and set CBVIR_HOME, or set DATABASE_URL to use PostgreSQL. The pictures may stay on the share."
        )
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with set_up_lock(home):
            if not secret_key(home):
                write(home / SECRET_KEY, secrets.token_urlsafe(50))
            if is_embedded and not (home / DATABASE).exists():
                (home / DATABASE).touch(mode=0o600)  # SQLite gives its other files the same mode
    except OSError as error:
        raise Invalid(f"The library's home {home} cannot be used: {error.strerror}. Set CBVIR_HOME.") from error


def secret_key(home: Path) -> str:
    """Empty until `create` has run, so that merely loading the settings writes nothing."""
    path = home / SECRET_KEY
    return path.read_text(encoding="ascii") if path.is_file() else ""


def write(file: Path, text: str) -> None:
    file.touch(mode=0o600)
    file.write_text(text, encoding="utf-8")


def set_up_lock(home: Path) -> FileLock:
    return FileLock(home / "set-up.lock", mode=0o600)


def is_on_network(folder: Path) -> bool:
    mounts = [mount for mount in psutil.disk_partitions(all=True) if folder.is_relative_to(mount.mountpoint)]
    mount = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)  # the last hides the others
    is_remote = mount and (mount.fstype in NETWORK_FILE_SYSTEMS or "remote" in mount.opts.split(","))
    return bool(is_remote) or folder.drive.startswith("\\\\")
