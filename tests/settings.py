import atexit
import os
import shutil
import tempfile
from pathlib import Path

from cbvir import home

_scratch = Path(tempfile.mkdtemp(prefix="cbvir-tests-"))
atexit.register(shutil.rmtree, _scratch, ignore_errors=True)
os.environ["CBVIR_HOME"] = str(_scratch / "home")
os.environ["CBVIR_CACHE"] = str(_scratch / "cache")
os.environ.pop("CBVIR_PUBLIC_URL", None)
home.create(_scratch / "home")

from cbvir.settings import *  # noqa: E402, F403
from cbvir.settings import DATABASES  # noqa: E402

# A file, so that threads lock it as they do in use.
DATABASES["default"]["TEST"] = {"NAME": _scratch / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
