"""The base of every method's `Options`. Each field is `Annotated` with a kind from `fields`."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from mmdesk.errors import InputError
from mmdesk.i18n import Message, msg
from mmdesk.methods.fields import ANY_KIND, Column, Columns, Field
from mmdesk.tables import Table


@dataclass(frozen=True)
class Option:
    name: str
    field: Field
    default: Any
    required: bool

    def parse(self, value: Any, table: Table) -> Any:
        """None where it is left to its default."""
        try:
            if value is not None and not _is_blank(value):
                return self.field.parse(value, table)
        except InputError as error:
            raise self.blame(error.message) from error
        if self.required:
            raise self.blame(msg("This must be filled in."))
        return None

    def blame(self, problem: Message) -> InputError:
        message = msg("{label} ({name}): {fault}", label=self.field.label, name=self.name, fault=problem)
        return InputError(message, self.name)


class BaseOptions(BaseModel):
    # Building the validators is put off until a run, so that the method tree appears at once.
    model_config = ConfigDict(frozen=True, arbitrary_types_allowed=True, defer_build=True, protected_namespaces=())

    # The runner acts on these two, so a method never sees them filled.
    by: Annotated[
        str | None,
        Column(
            msg("Run once for each group of"),
            msg("Each value of this column gets a run on its own rows."),
            kinds=ANY_KIND,
            advanced=True,
        ),
    ] = None
    by_columns: Annotated[
        Sequence[str],
        Columns(
            msg("Run once for each of these columns"),
            msg("Each in turn is the column that is analyzed or predicted."),
            kinds=ANY_KIND,
            advanced=True,
        ),
    ] = ()

    @classmethod
    def option(cls, name: str) -> Option:
        declared = {option.name: option for option in cls.declared()}
        if name not in declared:
            nearest = difflib.get_close_matches(name, declared, n=3, cutoff=0)
            raise InputError(msg("There is no option “{name}”. The nearest are {nearest}.", name=name, nearest=nearest))
        return declared[name]

    @classmethod
    def repeated_column(cls) -> str | None:
        """The option that each of `by_columns` fills in turn."""
        return next((name for name in ("column", "target", "row_variable") if name in cls.model_fields), None)

    @classmethod
    def declared(cls) -> tuple[Option, ...]:
        return _declared(cls)

    @classmethod
    def parse(cls, given: Mapping[str, Any], table: Table) -> Self:
        """Options as a user or script gave them, checked against the table. None or a blank takes the default."""
        for name in given:
            cls.option(name)
        parsed = {option.name: option.parse(given.get(option.name), table) for option in cls.declared()}
        try:
            return cls(**{name: value for name, value in parsed.items() if value is not None})
        except ValidationError as error:
            option = cls.option(str(error.errors()[0]["loc"][0]))
            raise option.blame(
                msg("This value does not have the right form. {help}", help=option.field.help)
            ) from error

    @classmethod
    def suggested(cls, table: Table, given: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """`given`, with sensible columns filled into the fields that it leaves open."""
        options = dict(given or {})
        for option in cls.declared():
            if option.name not in options and option.field.is_shown(cls.defaults() | options):
                taken = cls.columns_named(options, table.names)
                free = [column for column in table.columns if column.name not in taken]
                if suggestion := option.field.suggest(free):
                    options[option.name] = suggestion
        return options

    @classmethod
    def from_script(cls, data: Any, given: Mapping[str, Any]) -> tuple[Any, Mapping[str, Any]]:
        """Lets a method take a path as one of its options, so that the file is never opened as a table."""
        return data, given

    @classmethod
    def inherited(cls, other: type["BaseOptions"], given: Mapping[str, Any]) -> dict[str, Any]:
        """Those of another method's options that both take from one declaration, as the solvers do their model."""
        fields = {option.field for option in other.declared() if option.name not in BaseOptions.model_fields}
        return {
            option.name: given[option.name]
            for option in cls.declared()
            if option.field in fields and option.name in given
        }

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        return {option.name: option.default for option in cls.declared()}

    @classmethod
    def columns_named(cls, given: Mapping[str, Any], names: Sequence[str]) -> list[str]:
        options = [option for option in cls.declared() if given.get(option.name) is not None]
        return [name for option in options for name in option.field.columns(given[option.name], names)]

    @classmethod
    def renamed(cls, given: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
        """The same options after columns were renamed from the keys of `names` to its values."""
        options = [option for option in cls.declared() if given.get(option.name) is not None]
        return dict(given) | {option.name: option.field.renamed(given[option.name], names) for option in options}

    @classmethod
    def renamed_in_other(cls, given: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
        options = [option for option in cls.declared() if given.get(option.name) is not None]
        return dict(given) | {
            option.name: option.field.renamed_in_other(given[option.name], names) for option in options
        }


@cache
def _declared(model: type[BaseOptions]) -> tuple[Option, ...]:
    options = []
    for name, info in model.model_fields.items():
        field = next(entry for entry in info.metadata if isinstance(entry, Field))
        default = None if info.is_required() else info.get_default(call_default_factory=True)
        options.append(Option(name, field, default, info.is_required()))
    by, by_columns, *own = options
    repeated = next((option for option in own if option.name == model.repeated_column()), None)
    if repeated is None:
        return (*own, by)
    return (*own, by, replace(by_columns, field=replace(by_columns.field, when=repeated.field.is_shown)))


def _is_blank(value: Any) -> bool:
    return isinstance(value, str | list | tuple | dict) and not value
