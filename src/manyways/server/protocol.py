"""The requests and replies of LibreTranslate's protocol."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel
from starlette.datastructures import UploadFile
from starlette.requests import Request

from manyways.errors import InputError
from manyways.server.limits import (
    MAX_ALTERNATIVES,
    MAX_ANSWER_CHARACTERS,
    MAX_BODY_BYTES,
    MAX_CHARACTERS,
    MAX_TEXTS,
)

_FORMS = ("application/x-www-form-urlencoded", "multipart/form-data")

Source = Annotated[str, Field(description="A code from /languages, or auto.")]
Target = Annotated[str, Field(description="A code from /languages.")]


class KeyedRequest(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, arbitrary_types_allowed=True)

    api_key: str | None = Field(None, description="Needed if the server was started with one.")


class DetectRequest(KeyedRequest):
    q: str | list[str] = Field(description="A text or, in JSON, a list of texts.")

    def texts(self) -> list[str]:
        texts = [self.q] if isinstance(self.q, str) else self.q
        if not self.q:
            raise InputError("Invalid request: q is empty.")
        if len(texts) > MAX_TEXTS:
            raise InputError(f"Invalid request: over the limit of {MAX_TEXTS:,} texts.")
        if sum(map(len, texts)) > MAX_CHARACTERS:
            raise InputError(f"Invalid request: over the limit of {MAX_CHARACTERS:,} characters.")
        return texts


class TranslateRequest(DetectRequest):
    source: Source
    target: Target
    format: Literal["text", "html"] | None = Field("text", description="text or html.")
    alternatives: int | None = Field(
        0, ge=0, le=MAX_ALTERNATIVES, description="The most other wordings. HTML gets none."
    )
    sentences: bool = Field(False, description="Also give each sentence of a text, with its place.")


class SuggestRequest(KeyedRequest):
    q: str = Field(description="The text.", max_length=MAX_CHARACTERS)
    s: str = Field(description="Its right translation, line for line.", max_length=MAX_CHARACTERS)
    source: Target
    target: Target


class CheckRequest(KeyedRequest):
    q: str = Field(description="A learner's answer.", max_length=MAX_ANSWER_CHARACTERS)
    prompt: str = Field(
        "", description="The exercise's prompt or id.", max_length=MAX_ANSWER_CHARACTERS
    )
    accepted: list[Annotated[str, Field(max_length=MAX_ANSWER_CHARACTERS)]] | None = Field(
        None,
        description="In JSON, the accepted answers, in place of the server's sets.",
        max_length=MAX_TEXTS,
    )
    target: str | None = Field(
        None, description="The language of those answers. By default, it is detected."
    )


class FileRequest(KeyedRequest):
    file: Any = Field(description="A document.", json_schema_extra={"format": "binary"})
    source: Source
    target: Target


class _Reply(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)


class Detection(_Reply):
    confidence: float
    language: str


class Language(_Reply):
    code: str
    name: str
    targets: list[str]


class WarningReply(_Reply):
    """A warning. In a document, it has the `source` that it is about."""

    kind: str
    text: str
    source: str | None = None


class Sentence(_Reply):
    """A sentence, and where it is in the text and the translation, counted in code points."""

    source: str
    translation: str
    source_span: tuple[int, int]
    translation_span: tuple[int, int]
    from_memory: bool
    warnings: list[WarningReply]


class TranslateReply(_Reply):
    """A translation. For a list of texts, each field is a list."""

    translated_text: str | list[str]
    alternatives: list[str] | list[list[str]] | None = None
    from_memory: bool | list[bool] | None = None
    detected_language: Detection | list[Detection] | None = None
    warnings: list[WarningReply] | list[list[WarningReply]] | None = None
    sentences: list[Sentence] | list[list[Sentence]] | None = None


class FileReply(_Reply):
    """A translated file, with the first of its warnings and what concerns the whole of it."""

    translated_file_url: str
    warnings: list[WarningReply]
    warning_count: int
    notices: list[str]
    detected_language: Detection | None = None


class CheckReply(_Reply):
    """A verdict, the nearest accepted answer, and each difference's kind, typed and expected."""

    answer: str
    verdict: Literal["right", "slip", "wrong"]
    nearest: str
    differences: list[dict[str, str]]


class Settings(_Reply):
    char_limit: int
    key_required: bool
    api_keys: bool
    supported_files_format: list[str]
    file_format_names: list[str]
    language: dict[str, dict[str, str]]
    files_translation: bool = True
    suggestions: bool = False
    frontend_timeout: int = 300


Fields = TypeVar("Fields", bound=KeyedRequest)


async def read_fields(request: Request, kind: type[Fields]) -> Fields:
    """Read a request's fields from JSON, or from a form and the query."""
    body = await request.body()
    try:
        is_form = request.headers.get("content-type", "").lower().startswith(_FORMS)
        if body.lstrip()[:1] == b"{" or (body and not is_form):
            return kind.model_validate_json(body)
        form = await request.form(max_files=1, max_fields=20, max_part_size=MAX_BODY_BYTES)
        fields = {key: value for key, value in form.items() if value != "" or key == "q"}
        return kind.model_validate({**request.query_params, **fields})
    except ValidationError as failure:
        error = failure.errors()[0]
        name = error["loc"][0] if error["loc"] else "the body"
        if error["type"] == "missing":
            raise InputError(f"Invalid request: missing {name} parameter.") from None
        raise InputError(f"Invalid request: {name}: {error['msg']}.") from None


async def uploaded(fields: FileRequest) -> tuple[str, bytes]:
    """The file's name, without any folders, and its content."""
    if not isinstance(fields.file, UploadFile):
        raise InputError("Invalid request: file must be an upload, in multipart/form-data.")
    content = await fields.file.read()
    await fields.file.close()
    name = (fields.file.filename or "").replace("\\", "/").rpartition("/")[2]
    return "".join(filter(str.isprintable, name))[-200:] or "document", content


def documented(kind: type[KeyedRequest]) -> dict[str, Any]:
    """The OpenAPI description of a body that may come in several encodings."""
    types = _FORMS[1:] if kind is FileRequest else ("application/json", *_FORMS)
    content = {name: {"schema": kind.model_json_schema()} for name in types}
    return {"requestBody": {"required": True, "content": content}}
