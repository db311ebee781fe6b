"""The base of all settings: frozen, and strict about names."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from verimodal.core.errors import InputError


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def parse(cls, values: dict[str, Any]) -> Self:
        """Build settings from a user's values, or say which one is wrong."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problem = error.errors()[0]
            name = ".".join(map(str, problem["loc"]))
            if problem["type"] == "extra_forbidden":
                choices = ", ".join(cls.model_fields)
                raise InputError(f"Unknown setting '{name}'. Choose from: {choices}.") from None
            if not name:
                raise InputError(f"These settings clash: {problem['ctx']['error']}.") from None
            raise InputError(
                f"Cannot set '{name}' to {problem['input']!r}. {problem['msg']}."
            ) from None
