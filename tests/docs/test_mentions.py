"""Every command and flag that the prose has in backticks exists."""

import re
import tomllib
from functools import cache
from importlib.util import find_spec
from itertools import pairwise

import click
import pytest

from autogen.cli.app import commands
from benchmarks.workloads import WORKLOADS
from tests.docs.pages import CHECKOUT, PAGES, code_spans, read
from tests.docs.shell import shell

FLAG = r"(?<![\w-])--?[a-z][\w-]*"
# Their bare flags are those of another program than autogen.
PROGRAMS = {
    "examples/derby/README.md": "python -m derby",
    "examples/harbor/README.md": "python -m harbor",
    "examples/island/README.md": "python -m island",
}


@cache
def flags_in_help(program, folder):
    return re.findall(FLAG, shell(f"{program} --help", folder))


def takes(command, words):
    """Return whether a click command has these flags, and the values that they choose."""
    # A command remembers its help option, so this must be the one that it really has.
    context = click.Context(command, help_option_names=["-h", "--help"])
    options = {
        name: option for option in command.get_params(context) for name in option.opts
    }
    for word, value in pairwise([*words, ""]):
        if not re.fullmatch(FLAG, word):
            continue
        if word not in options:
            return False
        choices = getattr(options[word].type, "choices", None)
        if choices and value.islower() and not set(value.split("|")) <= set(choices):
            return False
    return True


def exists(span, page):
    """Return None for a span that is no command."""
    folder = (CHECKOUT / page).parent if page in PROGRAMS else CHECKOUT
    everything = [commands, *commands.commands.values()]
    match re.sub(r"[\[\]\"]", " ", span).split():
        case ["cd", place, "&&", python, "-m", module]:
            is_ours = (folder / place / python).parts[-3:] == (".venv", "bin", "python")
            return is_ours and (folder / place / module / "__main__.py").is_file()
        case ["python", "-m", "autogen", *words] | ["autogen", *words] if words:
            if words[0].startswith("-"):
                return takes(commands, words)
            command = commands.commands.get(words[0])
            return bool(command) and takes(command, words)
        case ["python", "-m", "benchmarks", "compare", _, *names]:
            return all(name in WORKLOADS for name in names if name.islower())
        case ["python", "-m", "benchmarks", *names] if names != ["--help"]:
            return all(find_spec(f"benchmarks.{n}") for n in names if n.islower())
        case ["python", "-m", module, *words]:
            if not (find_spec(module) or (folder / module).is_dir()):
                return False
            return has_flags(f"python -m {module}", words, folder)
        case ["python", script, *words] if script.endswith(".py"):
            is_there = (folder / script).is_file()
            return is_there and has_flags(f"python {script}", words, folder)
        case ["make", *targets] if targets:
            return all(f"\n{target}:" in read("Makefile") for target in targets)
        case ["pip", "install", name, *_] if name.startswith("autocomponents"):
            return False  # It is on no package index.
        case ["pip", "install", ".", extras]:
            project = tomllib.loads(read("pyproject.toml"))["project"]
            return set(extras.split(",")) <= set(project["optional-dependencies"])
        case [flag, *_] as words if flag[:2] == "--" and re.fullmatch(FLAG, flag):
            if page in PROGRAMS:
                return has_flags(PROGRAMS[page], words, folder)
            return any(takes(command, words) for command in everything)
    return None


def has_flags(program, words, folder):
    flags = [word for word in words if re.fullmatch(FLAG, word)]
    return all(flag in flags_in_help(program, folder) for flag in flags)


def test_every_command_and_flag_exists():
    verdicts = {
        (page, span): exists(span, page) for page in PAGES for span in code_spans(page)
    }
    assert [mention for mention, found in verdicts.items() if found is False] == []
    assert sum(map(bool, verdicts.values())) > 50


@pytest.mark.parametrize("command", commands.commands.values(), ids=lambda c: c.name)
def test_a_commands_rows_have_its_own_flags(command):
    rows = re.findall(
        rf"^\| `autogen {command.name}\b.*", read("docs/commands.md"), re.MULTILINE
    )
    assert rows
    flags = re.findall(FLAG, " ".join(rows))
    assert [flag for flag in flags if not takes(command, [flag])] == []
