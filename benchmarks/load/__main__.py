"""The service under load, on loopback: `python -m benchmarks.load PART [--postgres URL]`.

Every figure is set beside a yardstick from the same run. Without `--postgres` it uses SQLite.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.load import logins, passwords
from tests.support.processes import new_site

PARTS = {
    "logins": logins.beside_yardsticks,
    "users": logins.as_users_grow,
    "soak": logins.soak,
    "passwords": passwords.through_http,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("part", choices=PARTS)
parser.add_argument("--postgres", metavar="URL", help="a server on which it may create a database")
options = parser.parse_args()
with tempfile.TemporaryDirectory() as folder, new_site(Path(folder), options.postgres) as site:
    PARTS[options.part](site)
