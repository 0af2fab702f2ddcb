"""Which files no tool may show to a model."""

import os
import re
import stat
from fnmatch import translate
from functools import cache
from pathlib import Path

MAX_BYTES = 10_000_000

# Each is matched against every part of a path, so a folder's name covers all that is in it.
_NAMES = """
    .env .env[._-]* *.env .envrc .flaskenv .dev.vars
    id_rsa* id_dsa* id_ecdsa* id_ed25519* ssh_host_*_key
    *.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.keytab *.kdbx *.ovpn *.keychain*
    .ssh .gnupg .aws .azure .kube .docker .oci .password-store .git .git-credentials
    .netrc _netrc .authinfo .pgpass pgpass.conf .my.cnf .mylogin.cnf .htpasswd .npmrc .pypirc
    .s3cfg .boto .vault-token .terraformrc .*_history kubeconfig rclone.conf wp-config.php
    *.tfstate *.tfvars .secrets secrets.json secrets.toml secrets.yaml secrets.yml
    credentials.json credentials.toml .credentials* *_credentials.json client_secret*.json
    token.json logins.json wallet.dat
"""
_NAME = re.compile("|".join(map(translate, _NAMES.split())))
_COPY_MARK = re.compile(r"(~|\.(bak|backup|old|orig|save|swp|txt)|[. ])$")
_PLACE = re.compile(
    r"^/proc/|/etc/g?shadow|/\.config/(gh|gcloud|hub)/|/\.local/share/keyrings/|/huggingface/token/"
)
# The armour with a body after it: a manual that only quotes the first line is no key.
_PRIVATE_KEY = re.compile(
    r"PRIVATE KEY(?: BLOCK)? ?-----?(?s:.{0,300}?)[A-Za-z0-9+/]{40}"
    r"|PuTTY-User-Key-File-\d|AGE-SECRET-KEY-1[A-Z0-9]{20}"
)
_DOCUMENTS = {".md", ".txt", ".pdf", ".docx", ".csv", ".tsv", ".xlsx", ".ics"}


def is_secret(path: str | os.PathLike[str]) -> bool:
    """Whether the name, the name it links to, or the content marks this as a secret."""
    given, real = Path(path).absolute(), Path(os.path.realpath(path))
    if is_secret_place(given) or is_secret_place(real):
        return True
    try:
        return holds_private_key(read_regular(real) or b"")
    except OSError:  # what cannot be read cannot leak
        return False


def is_secret_place(path: Path) -> bool:
    """Judge an absolute path by its spelling alone."""
    spelt = path.as_posix().casefold()
    if _PLACE.search(f"{spelt}/") or any(map(_is_secret_name, spelt.split("/"))):
        return True
    in_home = spelt.rpartition("/")[0] in _homes(os.environ.get("STEADYHAND_HOME"))
    return in_home and path.suffix.casefold() not in _DOCUMENTS and not path.is_dir()


def holds_private_key(data: bytes) -> bool:
    text = data.replace(b"\0", b"").decode("latin-1")  # keys are ASCII, also within UTF-16
    markers = ("PRIVATE KEY", "PuTTY-", "AGE-SECRET")  # found far faster than by the pattern
    return any(marker in text for marker in markers) and bool(_PRIVATE_KEY.search(text))


def read_regular(path: Path) -> bytes | None:
    """At most MAX_BYTES + 1 bytes; None for a link, folder, pipe or device. Raises OSError."""
    if not stat.S_ISREG(path.lstat().st_mode):
        return None
    # The flags hold if the file is swapped for a link or a pipe after that look.
    flags = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
    with open(path, "rb", opener=lambda name, usual: os.open(name, usual | flags)) as file:
        status = os.fstat(file.fileno())
        return (
            file.read(min(status.st_size, MAX_BYTES + 1)) if stat.S_ISREG(status.st_mode) else None
        )


def _is_secret_name(name: str) -> bool:
    return bool(_NAME.match(name) or _NAME.match(_COPY_MARK.sub("", name)))


@cache
def _homes(named: str | None) -> frozenset[str]:
    """The folders that hold Steadyhand's settings and stores."""
    from platformdirs import user_data_path

    homes = [user_data_path("steadyhand", appauthor=False), *([Path(named)] if named else [])]
    real = [Path(os.path.realpath(home.expanduser())).as_posix().casefold() for home in homes]
    return frozenset([*real, *(f"{home}/demo" for home in real)])
