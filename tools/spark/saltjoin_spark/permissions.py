"""Who may open a file. Hadoop knows no ACLs of local files, so those go by the system's own calls."""

import os
import stat
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from py4j.protocol import Py4JJavaError

from saltjoin_spark.executor import is_local
from saltjoin_spark.storage import Storage, is_hidden

ACL_ATTRIBUTES = ("system.posix_acl_access", "system.posix_acl_default")
READABLE = stat.S_IRGRP | stat.S_IROTH
SEARCHABLE = stat.S_IXGRP | stat.S_IXOTH


@dataclass(frozen=True)
class Permissions:
    owner: Any
    group: Any
    mode: int
    acl: Any  # A local file's extended attributes, or Hadoop's entries. It is empty if the mode says all.

    def allows_everyone(self, bits: int) -> bool:
        return not self.acl and self.mode & bits == bits

    def private(self) -> "Permissions":
        return replace(self, mode=self.mode & stat.S_IRWXU, acl=())


def local_acl(name: str) -> tuple[tuple[str, bytes], ...]:
    attributes = []
    for attribute in ACL_ATTRIBUTES:
        with suppress(OSError):
            attributes.append((attribute, os.getxattr(name, attribute)))
    return tuple(attributes)


def permissions_of(storage: Storage, name: str) -> Permissions:
    if is_local(name):
        local = os.stat(name)
        return Permissions(local.st_uid, local.st_gid, stat.S_IMODE(local.st_mode), local_acl(name))
    system, path = storage.find(name)
    status = system.getFileStatus(path)
    acl = tuple(map(str, system.getAclStatus(path).getEntries())) if status.hasAcl() else ()
    return Permissions(status.getOwner(), status.getGroup(), status.getPermission().toShort(), acl)


def is_open_to_everyone(storage: Storage, name: str) -> bool:
    """Whether everyone may read that file, or all that lies in that directory."""
    if not storage.is_directory(name):
        return permissions_of(storage, name).allows_everyone(READABLE)
    return permissions_of(storage, name).allows_everyone(READABLE | SEARCHABLE) and all(
        is_open_to_everyone(storage, f"{name}/{entry}") for entry in storage.entries(name)
    )


def is_reachable_by_everyone(storage: Storage, name: str, beside: str) -> bool:
    """Whether everyone may search the folders above `name`, but for those that `beside` lies in too."""
    folder = name.rpartition("/")[0]
    if beside.startswith(f"{folder}/") or folder.endswith(("/", ":")) or not folder:
        return True
    is_searchable = permissions_of(storage, f"{folder}/").allows_everyone(SEARCHABLE)
    return is_searchable and is_reachable_by_everyone(storage, folder, beside)


def set_permissions(storage: Storage, name: str, wanted: Permissions) -> None:
    """A file whose group cannot be kept allows others only what it allowed everyone."""
    for owner in (wanted.owner, None):  # Only the superuser may give a file away.
        with suppress(OSError, Py4JJavaError):
            _set_owners(storage, name, owner, wanted.group)
            break
    now = permissions_of(storage, name)
    if now.group != wanted.group:
        everyone = 0 if wanted.acl else wanted.mode >> 3 & wanted.mode & stat.S_IRWXO
        wanted = replace(wanted, mode=wanted.mode & stat.S_IRWXU | everyone << 3 | everyone, acl=())
    if is_local(name):
        for attribute, _ in now.acl:
            os.removexattr(name, attribute)
        for attribute, value in wanted.acl:
            os.setxattr(name, attribute, value)
        os.chmod(name, wanted.mode)
        return
    system, path = storage.find(name)
    if now.acl:
        system.removeAcl(path)
    if wanted.acl:
        system.modifyAclEntries(path, storage.hadoop.permission.AclEntry.parseAclSpec(",".join(wanted.acl), True))
    system.setPermission(path, storage.hadoop.permission.FsPermission(f"{wanted.mode & 0o1777:03o}"))


def _set_owners(storage: Storage, name: str, owner: Any, group: Any) -> None:
    if is_local(name):
        os.chown(name, -1 if owner is None else owner, group)
    else:
        system, path = storage.find(name)
        system.setOwner(path, owner, group)


def inherit(storage: Storage, draft: str, older: str) -> None:
    """Gives a draft and all in it the permissions of the output that it replaces or joins."""
    whole = permissions_of(storage, older)
    if storage.is_directory(draft):
        whole = replace(whole, mode=whole.mode | stat.S_IRWXU)  # It has yet to be moved.
        folders = _visible(storage, older, files=False)
        of_parts = _permissions_of_parts(storage, older)
        for name, is_file in storage.entries(draft).items():
            if not is_file:
                # A new partition takes after another of its depth.
                model = f"{older}/{name if name in folders else min(folders)}" if folders else older
                inherit(storage, f"{draft}/{name}", model)
            elif of_parts:
                set_permissions(storage, f"{draft}/{name}", of_parts)
    set_permissions(storage, draft, whole)


def _visible(storage: Storage, folder: str, files: bool) -> set[str]:
    entries = storage.entries(folder).items()
    return {name for name, is_file in entries if is_file == files and not is_hidden(name, not is_file)}


def _permissions_of_parts(storage: Storage, folder: str) -> Permissions | None:
    """Those of the folder's parts, or else of the parts of its first partition."""
    parts = {permissions_of(storage, f"{folder}/{name}") for name in _visible(storage, folder, files=True)}
    if parts:
        # If the older parts differ, only an owner is sure to have had access to all.
        return parts.pop() if len(parts) == 1 else parts.pop().private()
    partitions = _visible(storage, folder, files=False)
    return _permissions_of_parts(storage, f"{folder}/{min(partitions)}") if partitions else None
