"""The recorder's end of the channel. `../events.ts` describes what it writes."""

import os
from _json import encode_basestring_ascii as quote
from _json import make_scanner

# Bound now, since tests replace these.
from posix import O_APPEND, O_CREAT, O_WRONLY, close, getpid, unlink, urandom, write
from posix import open as open_file
from time import time

OBSERVE = "VERIFY_OBSERVE"
SHARED = ""
BESIDE = "beside"


class Decoding:
    """Importing `json` would slow every process, and put it ahead of a module of that name."""

    strict = True
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


def decode(text):
    return make_scanner(Decoding)(text, 0)[0]


def encode(value):
    if isinstance(value, str):
        return quote(value)
    if isinstance(value, dict):
        pairs = [quote(k) + ":" + encode(v) for k, v in value.items() if v is not None]
        return "{%s}" % ",".join(pairs)
    if isinstance(value, (list, tuple)):
        return "[%s]" % ",".join(map(encode, value))
    return repr(value).lower()


handover = decode(os.environ.pop(OBSERVE))
folder, root = handover["folder"], handover["root"]
ORDERS = folder + "/orders.json"
# A test file's path, SHARED or BESIDE.
work = handover.get("file") or (BESIDE if handover.get("beside") else SHARED)
# The project's code started this process, and may go by what it does. It is then no tool of the check's.
is_nested = bool(handover.get("file") or handover.get("nested"))
path = None
last_time = 0


def unique_name():
    return "%d-%s" % (getpid(), urandom(6).hex())


def now():
    """Never the same twice, so that order is kept."""
    global last_time
    last_time = max(time() * 1000, last_time + 0.001)
    return last_time


def is_file(whom):
    return whom not in (SHARED, BESIDE)


def fields_of(whom):
    if whom == BESIDE:
        return {"beside": True, "call": handover.get("call")}
    return {"file": whom if is_file(whom) else None}


def line(kind, **fields):
    return encode({"is": kind, **fields}) + "\n"


def append(text):
    # No descriptor is kept: a program may close it, count it, or get its number for another file.
    try:
        file = open_file(path, O_WRONLY | O_APPEND | O_CREAT, 0o600)
        try:
            if write(file, text.encode()) == len(text):
                return
        finally:
            close(file)
    except OSError:
        pass
    try:
        unlink(ORDERS)
    except OSError:
        pass


def send(lines, whom):
    append(line("work", **fields_of(whom)) + lines)


def tell(kind, whom=None, **fields):
    send(line(kind, **fields), work if whom is None else whom)


def begin(**fields):
    global path
    path = "%s/%s.jsonl" % (folder, unique_name())
    append(line("start", runtime="python", **fields))
