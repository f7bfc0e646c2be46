"""The server's settings and limits. Importing this module costs nothing."""

from dataclasses import dataclass

MAX_BODY = 16_384  # bytes in a request
MAX_ID = 200  # characters in a worker's id
ABANDON_AFTER = 600  # seconds
PORT = 8000

PROLIFIC_REDIRECT = "https://app.prolific.com/submissions/complete?cc={code}"

CONSENT = """\
This is a research study about finding words in speech. We store your answers, how long they took, \
the languages that you say you know, and your participant ID. We do not store your IP address, and \
anything that we publish will use a pseudonym.

Taking part is voluntary, and you may stop at any time. To have your data erased, tell the person \
who invited you.

By agreeing, you confirm that you are at least 18 and want to take part."""


@dataclass(frozen=True, kw_only=True)
class Invitation:
    """How workers get in, what they read, and how they leave.

    The study remembers each of these, so an empty one means as last time, or else the default.
    Keys and codes are made up by default.
    """

    access_key: str = ""
    owner_secret: str = ""
    title: str = ""
    consent: str = ""
    id_parameters: tuple[str, ...] = ()  # names in the link that may hold the worker's id
    completion_code: str = ""
    screen_out_code: str = ""
    no_consent_code: str = ""
    redirect: str = ""  # where a code is handed in; "{code}" stands for it


@dataclass(frozen=True)
class Serving:
    """What the owner needs to know once the server is up."""

    worker_link: str
    owner_link: str
    invitation: Invitation
    answers: int
    budget: int
    without_clips: int  # tasks that are left out
