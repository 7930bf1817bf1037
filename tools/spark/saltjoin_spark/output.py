"""Outputs that appear whole or not at all."""

import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from saltjoin_spark.permissions import inherit, is_open_to_everyone, permissions_of, set_permissions
from saltjoin_spark.program import Message
from saltjoin_spark.storage import Part, Storage

SUCCESS = "_SUCCESS"


class Draft:
    """A file or a directory at `path`, in a hidden directory beside the `place` that it is meant for."""

    def __init__(self, storage: Storage, place: str, hidden: str) -> None:
        self.path = f"{hidden}/draft"
        self.attempts = f"{hidden}/attempts"
        self.holds_older_files = False  # Then the hidden directory must not be deleted.
        self._storage = storage
        self._place = place
        self._hidden = hidden

    def take_parts(self, parts: list[Part], extension: str) -> list[str]:
        """Makes a directory of the parts, and gives their paths in it."""
        numbers: Counter[str] = Counter()
        digits = max(len(str(len(parts) - 1)), 5)
        paths = []
        self._storage.make_directory(self.path)
        for file, folders in parts:
            if folders not in numbers:
                self._storage.make_directory(f"{self.path}/{folders}")
            paths.append(f"{folders}part-{numbers[folders]:0{digits}}{extension}")
            self._storage.rename(file, f"{self.path}/{paths[-1]}")
            numbers[folders] += 1
        self._storage.write(f"{self.path}/{SUCCESS}", b"")
        return paths

    def publish(self, replaces: bool, is_private: bool = False) -> None:
        storage = self._storage
        replaces = replaces and storage.exists(self._place)
        if replaces:
            inherit(storage, self.path, self._place)
        if is_private:
            set_permissions(storage, self.path, permissions_of(storage, self.path).private())
        with self._all_or_nothing() as undo:
            (self._replace if replaces else self._move)(self.path, self._place, undo)

    def merge(self, moves: list[Message]) -> None:
        """Moves the draft into an output that exists. If one move fails, those before it are taken back."""
        storage = self._storage
        inherit(storage, self.path, self._place)
        with self._all_or_nothing() as undo:
            for move in moves:
                own, place = f"{self.path}/{move['own']}".rstrip("/"), f"{self._place}/{move['place']}".rstrip("/")
                if not move["replaces"]:
                    self._move(own, place, undo)
                    continue
                older = self._replace(own, place, undo)
                for path in move["kept"]:
                    self._keep(path, older, place, undo)
            if not storage.exists(f"{self._place}/{SUCCESS}"):
                self._move(f"{self.path}/{SUCCESS}", f"{self._place}/{SUCCESS}", undo)

    @contextmanager
    def _all_or_nothing(self) -> Iterator[ExitStack]:
        undo = ExitStack()
        self.holds_older_files = True
        try:
            yield undo
        except BaseException:
            undo.close()
            self.holds_older_files = False
            raise
        self.holds_older_files = False

    def _move(self, name: str, new_name: str, undo: ExitStack) -> None:
        self._storage.rename(name, new_name)
        undo.callback(self._storage.rename, new_name, name)

    def _replace(self, name: str, place: str, undo: ExitStack) -> str:
        """Gives where the older one is now. Hadoop cannot exchange two names, so there the place is briefly empty."""
        if self._storage.exchange(name, place):
            undo.callback(self._storage.exchange, name, place)
            return name
        older = f"{self._hidden}/older-{uuid.uuid4().hex}-{place.rpartition('/')[2]}"
        self._move(place, older, undo)
        self._move(name, place, undo)
        return older

    def _keep(self, path: str, older: str, place: str, undo: ExitStack) -> None:
        folder = ""
        for name in path.split("/")[:-1]:
            folder += f"/{name}"
            if not self._storage.exists(place + folder):
                self._storage.make_directory(place + folder)
                set_permissions(self._storage, place + folder, permissions_of(self._storage, older + folder))
        self._move(f"{older}/{path}", f"{place}/{path}", undo)


@contextmanager
def draft_of(storage: Storage, place: str, is_private: bool = False) -> Iterator[Draft]:
    """A draft is never more open than what it replaces, and leaves behind only what it could not put back."""
    parent, _, name = place.rpartition("/")
    hidden = f"{parent}/.{name}.saltjoin-{uuid.uuid4().hex}"
    draft = Draft(storage, place, hidden)
    try:
        if is_private or (storage.exists(place) and not is_open_to_everyone(storage, place)):
            storage.make_private_directory(hidden)
        storage.make_directory(draft.attempts)
        yield draft
    finally:
        if not draft.holds_older_files:
            storage.delete(hidden)
