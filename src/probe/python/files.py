"""Files and folders. The interpreter announces most calls; a look at a file's status it does not."""

import os
import posix
import sys
from os import O_CREAT, O_EXCL, O_RDWR, O_TRUNC, O_WRONLY, X_OK, fsdecode
from os.path import basename, dirname, join, normpath, realpath
from posix import getcwd, listdir, lstat, readlink, stat, unlink
from stat import S_ISDIR, S_ISREG

from . import log, owners
from .intercept import around_builtin, before_builtin, guard, handlers, quietly

# These ask only what kind of thing is there. Any other caller may go by its size or times.
ASKS_KIND = set(
    """exists lexists isfile isdir islink ismount samefile realpath _joinrealpath resolve is_file
    is_dir is_symlink is_mount is_fifo is_socket is_block_device is_char_device checkcache""".split()
)
WALKERS = ("os", "glob", "shutil", "pathlib", "pathlib._local", "pathlib._abc")
FINDS_PACKAGES = ("importlib.metadata", "importlib_metadata")
IGNORED = tuple(it + "/" for it in ("/proc", "/sys", "/dev", log.folder, sys.pycache_prefix) if it)

made = set()
searched = set()
installed = set()
# Adapters' rules. Each takes the kind of an event, its path and the stack, and returns a kind or None.
rules = []


def mode_of(path, look=stat):
    try:
        return look(path).st_mode
    except (OSError, ValueError):
        return 0


def folder_of(descriptor):
    if sys.platform != "darwin":
        return readlink("/proc/self/fd/%d" % descriptor)
    import fcntl

    return fsdecode(fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024)).split(b"\0")[0])


def absolute(given, dir_fd=None):
    """None for a descriptor, and for what the system will refuse."""
    try:
        path = fsdecode(given)
        if not path.startswith("/"):
            path = join(getcwd() if dir_fd in (None, -1) else folder_of(dir_fd), path)
    except (TypeError, OSError):
        return None
    if "\0" in path:
        return None
    # The system follows a link before it goes up.
    head, up, tail = (path + "/").rpartition("/../")
    if up and realpath(head) != normpath(head):
        look("stat", normpath(head))
        path = join(realpath(head + up), tail.lstrip("/"))
    return normpath(path)


def is_watched(path):
    if path is None or owners.is_installed(path):
        return False
    return "/__pycache__" not in path and not (path + "/").startswith(IGNORED)


def is_made(path):
    while path not in made:
        path = path.rpartition("/")[0]
        if not path:
            return False
    return True


def judge(kind, path, stack):
    for rule in rules:
        kind = kind and rule(kind, path, stack)
    return kind


def read_installed(path):
    """The gate asks only whether it was edited since the install, and then for all files."""
    if path and "-packages/" in path and "/__pycache__" not in path and path not in installed:
        installed.add(path)
        if S_ISREG(mode_of(path)):
            log.tell("read", log.SHARED, path=path, at=log.now())


def look(kind, path, stack=None):
    """Returns the kind that it counts as."""
    if not is_watched(path):
        if kind == "read":
            read_installed(path)
        return None
    stack = stack or owners.Stack()
    kind = judge(kind, path, stack)
    if not kind:
        return None
    if not path.isascii() and any("\udc80" <= it <= "\udcff" for it in path):
        owners.blind("it reads a file whose name is not UTF-8")
    if kind == "search":
        searched.add(path)
    owners.record(() if is_made(path) else stack.holders, (kind, path), path=path, at=log.now())
    return kind


def change(path, **how):
    if not is_watched(path) or not judge("write", path, owners.Stack()):
        return
    existed = bool(mode_of(path, lstat))
    if not existed:
        made.add(path)
    key = ("write", path, *how.items())
    if key not in owners.said.setdefault(log.work, set()):
        owners.said[log.work].add(key)
        log.tell("write", path=path, at=log.now(), existed=existed, **how)


def is_there(path):
    look("stat", path)
    return path is not None and bool(mode_of(path, lstat))


def create(path, **how):
    if is_watched(path) and is_there(dirname(path)):
        change(path, **how)


def drop_if_stale(bytecode):
    """Python takes a source for unchanged if its size and the whole seconds of its time are."""
    folder, _, name = bytecode.rpartition("/__pycache__/")
    try:
        edited = stat("%s/%s.py" % (folder, name.partition(".")[0])).st_mtime
        if edited < stat(bytecode).st_mtime:
            return
        with open(bytecode, "rb") as file:
            noted = int.from_bytes(file.read(12)[8:], "little")
        if noted == int(edited):
            unlink(bytecode)
    except OSError:
        pass


def opened(path, flags):
    if not is_watched(path):
        if not flags & (O_WRONLY | O_RDWR):
            read_installed(path)
            if path and path.endswith(".pyc") and not owners.is_installed(path):
                drop_if_stale(path)
        return
    # A nameless temporary file is opened by its folder.
    if S_ISDIR(mode_of(path)):
        look("stat", path)
        return
    is_new = flags & O_CREAT and flags & O_EXCL
    if not (flags & (O_WRONLY | O_TRUNC) or is_new):
        look("read", path)
    if not flags & (O_WRONLY | O_RDWR | O_CREAT):
        return
    if is_new and owners.Stack().passes("tempfile"):
        change(path, unique=True)
    elif not is_there(path) if is_new else flags & O_CREAT or is_there(path):
        create(path, keeps=not flags & O_TRUNC)


def open_descriptor(original, path, flags, mode=0o777, *, dir_fd=None):
    # The interpreter's event leaves out the folder that the path starts from.
    guard(lambda: opened(absolute(path, dir_fd), flags))
    return quietly(original, path, flags, mode, dir_fd=dir_fd)


def status(path=None, *_, dir_fd=None, **__):
    path = absolute(path, dir_fd)
    if not is_watched(path):
        return
    stack = owners.Stack()
    asks_kind = any(name in ASKS_KIND for _, name in stack.through[:4])
    look("stat" if asks_kind or not S_ISREG(mode_of(path)) else "read", path, stack)


def access(path=None, mode=0, *_, dir_fd=None, **__):
    look("read" if mode == X_OK or mode in (3, 5, 7) else "stat", absolute(path, dir_fd))


def names_in(path):
    try:
        return listdir(path)
    except OSError:
        return []


def listed(given, has_entries=False):
    path = folder_of(given) if isinstance(given, int) else absolute("." if given is None else given)
    if not is_watched(path):
        return
    stack = owners.Stack()
    # `modules` says more exactly what an import looks for.
    if stack.through and stack.through[0][1] == "_fill_cache":
        return
    finds_packages = stack.passes(*FINDS_PACKAGES) or any(
        owners.modules.get(it) in stack.holders[:1] for it in FINDS_PACKAGES
    )
    if look("search" if finds_packages else "list", path, stack) != "list" or not has_entries:
        return
    # An entry tells its kind, size and times out of sight.
    if not is_made(path):
        for name in names_in(path):
            look("stat" if stack.passes(*WALKERS) else "read", join(path, name), stack)


def copied(source, target):
    if S_ISDIR(mode_of(source, lstat)):
        look("list", source)
        change(target, folder=True)
        for name in names_in(source):
            copied(join(source, name), join(target, name))
    elif is_there(source):
        look("read", source)
        create(target)


def linked(source, target, source_fd, target_fd):
    source, target = absolute(source, source_fd), absolute(target, target_fd)
    if source and target:
        copied(source, target)


def renamed(source, target, source_fd, target_fd):
    linked(source, target, source_fd, target_fd)
    removed(source, source_fd)


def removed(given, dir_fd):
    path = absolute(given, dir_fd)
    if is_there(path):
        change(path, removes=True)


def touched(given, dir_fd=None):
    path = absolute(given, dir_fd)
    if is_there(path):
        change(path, keeps=True)


def made_folder(given, _, dir_fd):
    path = absolute(given, dir_fd)
    if is_watched(path) and owners.Stack().passes("tempfile"):
        change(path, folder=True, unique=True)
    elif is_watched(path):
        look("stat", path)
        create(path, folder=True)


def made_link(target, given, dir_fd):
    path = absolute(given, dir_fd)
    if path and not is_there(path):
        create(path, leads=normpath(join(dirname(path), fsdecode(target))))


def ran_script(given):
    path = absolute(given)
    # The gate has judged the script of an installed program, wherever that lies.
    if path and (path.startswith(log.root + "/") or basename(dirname(path)) != "bin"):
        look("read", path)


def watch():
    handlers.update(
        {
            "open": lambda path, _, flags: opened(absolute(path), flags),
            "cpython.run_file": ran_script,
            "os.listdir": listed,
            "os.scandir": lambda path: listed(path, True),
            "os.chdir": lambda path: look("stat", absolute(path)),
            "os.mkdir": made_folder,
            "os.symlink": made_link,
            "os.link": linked,
            "os.rename": renamed,
            "os.remove": removed,
            "os.rmdir": lambda path, dir_fd: (
                look("list", absolute(path, dir_fd)),
                removed(path, dir_fd),
            ),
            "os.truncate": lambda path, _: touched(path),
            "os.chmod": lambda path, _, dir_fd: touched(path, dir_fd),
            "os.chown": lambda path, _, __, dir_fd: touched(path, dir_fd),
            "os.utime": lambda path, _, __, dir_fd: touched(path, dir_fd),
            "os.getxattr": lambda path, _: look("stat", absolute(path)),
            "os.listxattr": lambda path: look("stat", absolute(path)),
        }
    )
    # The import system keeps the plain functions.
    plain = type(sys)("posix")
    vars(plain).update(vars(posix))
    sys.modules["_frozen_importlib_external"]._os = plain
    around_builtin(os, "open", open_descriptor)
    for name in ("stat", "lstat", "statvfs", "pathconf"):
        before_builtin(os, name, status)
    before_builtin(os, "access", access)
    before_builtin(
        os,
        "readlink",
        lambda path=None, *_, dir_fd=None, **__: look("stat", absolute(path, dir_fd)),
    )
    for name in ("mkfifo", "mknod"):
        before_builtin(
            os, name, lambda path=None, *_, dir_fd=None, **__: create(absolute(path, dir_fd))
        )
