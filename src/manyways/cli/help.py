"""`--help` for every command. Typer's own shows Python's types, such as `<list[str]>`."""

import inspect
import shutil
import textwrap
from typing import Any, get_args, get_type_hints

from typer.core import TyperCommand, TyperGroup

_WIDEST, _INDENT = 100, 26


class _ReadableHelp:
    def collect_usage_pieces(self: Any, ctx: Any) -> list[str]:
        arguments = [_name(self, each) for each in self.params if _is_argument(each)]
        options = [each for each in self.params if each.required and not _is_argument(each)]
        required = [_name(self, each).rpartition(", ")[2] for each in options]
        command = ["COMMAND ..."] * isinstance(self, TyperGroup)
        return [*arguments, *required, "[OPTIONS]", *command]

    def format_help(self: Any, ctx: Any, formatter: Any) -> None:
        width = formatter.width = max(min(shutil.get_terminal_size().columns, _WIDEST), 60)
        self.format_usage(ctx, formatter)
        formatter.write_paragraph()
        formatter.write_text(inspect.cleandoc(self.help))
        parameters = [each for each in self.get_params(ctx) if not each.hidden]
        commands = getattr(self, "commands", {})
        for title, rows in {
            "Arguments": [_row(self, each) for each in parameters if _is_argument(each)],
            "Commands": [(name, own.help.partition("\n\n")[0]) for name, own in commands.items()],
            "Options": [_row(self, each) for each in parameters if not _is_argument(each)],
        }.items():
            if rows:
                formatter.write(f"\n{title}:\n{_columns(rows, width)}\n")


class Command(_ReadableHelp, TyperCommand):
    pass


class Group(_ReadableHelp, TyperGroup):
    pass


def _is_argument(parameter: Any) -> bool:
    return parameter.param_type_name == "argument"


def _types(command: Any, parameter: Any) -> list[Any]:
    """The types and literal values in a parameter's annotation, such as `int` and `"cpu"`."""

    def leaves(annotation: Any) -> list[Any]:
        return [leaf for part in get_args(annotation) for leaf in leaves(part)] or [annotation]

    return leaves(get_type_hints(command.callback).get(parameter.name)) if command.callback else []


def _name(command: Any, parameter: Any) -> str:
    if _is_argument(parameter):
        name = (parameter.metavar or parameter.name.upper()).strip("[]")
        return name if parameter.required else f"[{name}]"
    names = ", ".join([*sorted(parameter.opts, key=len), *parameter.secondary_opts])
    if parameter.is_flag:
        return names
    word = max(parameter.opts, key=len).rpartition("-")[2].upper()
    value = {int: "N", float: "NUMBER"}.get(_types(command, parameter)[0], word)
    return f"{names} {parameter.metavar or value}"


def _row(command: Any, parameter: Any) -> tuple[str, str]:
    notes, default = [parameter.help or ""], parameter.default
    if choices := [each for each in _types(command, parameter) if isinstance(each, str)]:
        notes.append(f"One of: {', '.join(choices)}.")
    if parameter.multiple and "repeated" not in notes[0]:
        notes.append("May be repeated.")
    if parameter.envvar:
        notes.append(f"Or set ${parameter.envvar}.")
    if isinstance(default, str | int | float) and not isinstance(default, bool):
        notes.append(f"Default: {'standard input' if default == '-' else default}.")
    if parameter.required and not _is_argument(parameter):
        notes.append("Required.")
    return _name(command, parameter), " ".join(notes)


def _columns(rows: list[tuple[str, str]], width: int) -> str:
    indent, lines = min(max(len(name) for name, _ in rows) + 4, _INDENT), []
    for name, text in rows:
        wrapped = textwrap.wrap(" ".join(text.split()), width - indent, break_on_hyphens=False)
        fits = len(name) + 4 <= indent
        lines.append(f"  {name:{indent - 2}}{wrapped.pop(0)}" if fits and wrapped else f"  {name}")
        lines += [" " * indent + line for line in wrapped]
    return "\n".join(lines)
