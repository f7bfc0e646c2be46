"""Starting and stopping the server."""

import errno
import gc
import mimetypes
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from urllib.parse import quote, urlencode

import filelock
import numpy as np
import uvicorn

from kwspot.aggregation.allocation.terms import Costs, Limits, Policy
from kwspot.crowd.server.app import HEADERS, create_app
from kwspot.crowd.server.desk import Desk
from kwspot.crowd.server.invitation import settle, settle_budget
from kwspot.crowd.server.terms import ABANDON_AFTER, PORT, Invitation, Serving
from kwspot.errors import InputError, KwspotError, StrPath
from kwspot.study.answers import count_answers
from kwspot.study.store import Study


def serve(
    study: StrPath,
    *,
    host: str = "127.0.0.1",
    port: int = PORT,
    public_url: str = "",
    allocation: Policy = "adaptive",
    limits: Limits | None = None,
    invitation: Invitation | None = None,
    abandon_after: float = ABANDON_AFTER,
    costs: Costs | None = None,
    on_start: Callable[[Serving], None] | None = None,
) -> None:
    """Collect answers until interrupted. `on_start` is given the links; port 0 takes a free one.

    Slow work runs in child processes, so a script calls this under `if __name__ == "__main__":`.
    """
    # Windows may say text/plain, which browsers refuse.
    mimetypes.add_type("text/javascript", ".js")
    with Study.open(study) as opened, _listen(host, port) as listener, _only_server(opened):
        limits, rng = settle_budget(opened, limits or Limits()), np.random.default_rng()
        desk = Desk(opened, allocation, limits, abandon_after=abandon_after, rng=rng)
        if not any(desk.pool.clips):
            cause = "no task has its clip. Restore the clips, or `init` with an audio column."
            raise InputError(study, cause)
        invitation = settle(opened, invitation or Invitation())
        config = uvicorn.Config(
            create_app(desk, invitation, costs or Costs()),
            access_log=False,  # it would hold IP addresses and ids
            log_level="error",
            proxy_headers=False,
            ws="none",
            server_header=False,
            headers=HEADERS,
            timeout_keep_alive=75,  # longer than a task takes
            timeout_graceful_shutdown=5,
        )
        if on_start:
            on_start(_serving(desk, invitation, public_url.rstrip("/") or _address(listener)))
        gc.freeze()  # or each full collection walks every task, and requests wait
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise KwspotError(f"port {port} is in use. Choose another with --port.") from None
        raise KwspotError(f"{error.strerror}. Check --host and --port.") from None
    # Connections inherit this. Without it a reply's body waits 40 ms behind its header.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _only_server(study: Study) -> Iterator[None]:
    """Two servers would each spend the whole budget."""
    try:
        with filelock.FileLock(study.folder / ".serving", timeout=0):
            yield
    except filelock.Timeout:
        raise InputError(study.folder, "it is being served already. Stop that first.") from None


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _serving(desk: Desk, invitation: Invitation, address: str) -> Serving:
    return Serving(
        worker_link=f"{address}/?{urlencode({'key': invitation.access_key})}",
        owner_link=f"{address}/owner/{quote(invitation.owner_secret)}/",
        invitation=invitation,
        answers=0 if desk.study.simulated else count_answers(desk.study),
        budget=desk.pool.budget,
        without_clips=desk.pool.clips.count(None),
    )
