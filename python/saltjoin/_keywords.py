"""Turns the value of a keyword into the values that the command line would give its option."""

import os
import re
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from numbers import Integral
from typing import NamedTuple

from saltjoin._errors import UsageError
from saltjoin._parameters import parameter_text


class Form(Enum):
    FLAG = auto()
    SINGLE = auto()
    REPEATED = auto()  # Each item of a list is one more use of the option.
    LIST = auto()  # The items are one value, with commas between them.
    NAMES = auto()  # The same, but an item is a name that may itself hold commas.
    LETTERS = auto()  # The value says which inputs are meant.
    PARAMETERS = auto()  # A dict of the values of a query's parameters.
    VARIABLES = auto()  # The same for a script's variables.


class Keyword(NamedTuple):
    name: str
    value: object
    form: Form
    is_per_input: bool = False
    takes_names: bool = False  # Its inputs are a query's tables, which have names in place of letters.

    def arguments(self) -> list[tuple[str, bytes]]:
        option = "--param" if self.form is Form.PARAMETERS else "--" + self.name.replace("_", "-")
        return [(option, encoded(self.name, text)) for text in self._texts()]

    def _texts(self) -> list[str]:
        if self.value is None:
            return []
        if self.form is Form.FLAG:
            return [""] if self._truth(self.value) else []
        if self.form is Form.LETTERS:
            return [self._letters()]
        if self.form in (Form.PARAMETERS, Form.VARIABLES):
            if not isinstance(self.value, Mapping):
                raise TypeError(f"{self.name} takes a dict, not {type(self.value).__name__}")
            text_of = parameter_text if self.form is Form.PARAMETERS else self._variable
            return [text_of(name, value) for name, value in self.value.items()]
        if not (self.is_per_input and isinstance(self.value, Mapping)):
            return self._texts_of(self.value)
        return [
            f"{self._letter(key)}={text}"
            for key, value in self.value.items()
            if value is not None
            for text in self._texts_of(value)
        ]

    def _variable(self, name: object, value: object) -> str:
        if not isinstance(name, str) or "=" in name:
            raise UsageError(f"{self.name}: a key of the dict is a variable's name, not {name!r}")
        return f"{name}={self._text(value)}"

    def _texts_of(self, value: object) -> list[str]:
        if self.form is Form.SINGLE or isinstance(value, str | bytes) or not isinstance(value, Sequence):
            return [self._text(value)]
        texts = [self._text(item) for item in value]
        if self.form is Form.NAMES:
            texts = [f"[{name}]" if "," in name or name.startswith("[") else name for name in texts]
        # An empty list must not pass for a keyword that was left out: select=[] would give every column.
        if not texts and self.name not in ("filter", "having", "null", "where"):
            raise UsageError(f"{self.name}: the list is empty")
        return texts if self.form is Form.REPEATED else [",".join(texts)]

    def _text(self, value: object) -> str:
        if isinstance(value, str | bytes | os.PathLike):
            return os.fsdecode(value)
        if isinstance(value, Integral) and not isinstance(value, bool):
            return str(value)
        if isinstance(value, float) and self.name == "tolerance":
            return repr(float(value))
        raise TypeError(f"{self.name} takes a text, a path or a whole number, not {type(value).__name__}")

    def _truth(self, value: object) -> bool:
        if not isinstance(value, bool):
            raise TypeError(f"{self.name} takes True or False, not {value!r}")
        return value

    def _letter(self, key: object) -> str:
        if self.takes_names:
            if not isinstance(key, str) or not re.fullmatch(r"\w[\w.-]*", key):
                raise UsageError(f"{self.name}: a key of the dict is a table's name or alias, not {key!r}")
            return key
        if not isinstance(key, str) or not re.fullmatch("[a-z](-[a-z])?", key):
            raise UsageError(f"{self.name}: a key of the dict is an input's letter, such as 'a' or 'b', not {key!r}")
        return key

    def _letters(self) -> str:
        value = self.value
        if isinstance(value, str):
            return value
        if isinstance(value, Mapping):
            value = [key for key, holds in value.items() if self._truth(holds)]
        if isinstance(value, Sequence):
            return ",".join(map(self._letter, value)) or "none"
        return "all" if self._truth(value) else "none"


def encoded(name: str, text: str) -> bytes:
    """As the operating system would hand the text to the command."""
    if "\0" in text:
        raise UsageError(f"{name}: a value cannot hold a NUL character")
    return os.fsencode(text)
