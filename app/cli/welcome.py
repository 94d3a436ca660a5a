"""What a person sees when the server is up."""

import socket
import time

from app.services import keys
from app.store import Store

_FIRST_RUN = """
Watchword is running. This is your API key; it is shown only once:

  {key}

Try it:

  curl -s {url}/v1/passwords -H 'Authorization: Bearer {key}' \
-H 'Content-Type: application/json' -d '{{"count": 3}}'

Playground  {url}/#key={key}
API docs    {url}/docs
"""

_LATER_RUN = """
Watchword is running. `watchword keys create APP` makes an API key.

Playground  {url}/
API docs    {url}/docs
"""


def greet_once_listening(store: Store, host: str, port: int, first_key: bool) -> None:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    while not _listening(host, port):
        time.sleep(0.1)
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    if first_key and not keys.list_all(store):
        print(_FIRST_RUN.format(url=url, key=keys.create(store, "default")), flush=True)
    else:
        print(_LATER_RUN.format(url=url), flush=True)


def _listening(host: str, port: int) -> bool:
    try:
        socket.create_connection((host, port), timeout=1).close()
    except OSError:
        return False
    return True
