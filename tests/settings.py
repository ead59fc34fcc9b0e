import atexit
import os
import shutil
import tempfile
from pathlib import Path

from cbvir import backends, environment, home

_scratch = Path(tempfile.mkdtemp(prefix="cbvir-tests-"))
atexit.register(shutil.rmtree, _scratch, ignore_errors=True)
for _name in environment.VARIABLES:
    os.environ.pop(_name, None)
os.environ["CBVIR_HOME"] = str(_scratch / "home")
os.environ["CBVIR_CACHE"] = str(_scratch / "cache")

home.create(_scratch / "home")

from cbvir.settings import *  # noqa: E402, F403
from cbvir.settings import DATABASES  # noqa: E402

if _url := os.environ.get("TEST_DATABASE_URL"):
    DATABASES["default"] = backends.database(_url, _scratch) | {"CONN_MAX_AGE": 0}
else:
    # A file, so that threads lock it as they do in use.
    DATABASES["default"]["TEST"] = {"NAME": _scratch / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
