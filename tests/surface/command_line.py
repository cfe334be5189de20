"""Every command's arguments and flags, from its `--help`."""

import os
import re
import subprocess

# `--help` does not list these aliases, so each command is asked whether it takes them.
HIDDEN_ALIASES = ["--colormap", "--color-map"]
ENTRY = re.compile(r"^ {2,6}(?=[-<\[])", re.MULTILINE)


def run(*arguments, **environment):
    return subprocess.run(
        [os.environ["PELLICLE"], *arguments],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
    )


def help_of(command):
    done = run(*command.split(), "--help", COLUMNS="10000")
    # SNAPHU exits with 1 after its help.
    assert done.returncode == (command == "snaphu"), done.stderr
    return done.stdout


def commands(parent=""):
    """Maps each command below `parent` to whether it has subcommands."""
    _, _, listing = help_of(parent).partition("\nCommands:\n")
    names = re.findall(r"^  (\S+)", listing.partition("\n\n")[0], re.MULTILINE)
    found = {parent: bool(names)}
    for name in names:
        if name != "help":
            found |= commands(f"{parent} {name}".strip())
    return found


def listed(label, text):
    found = re.search(rf"\[{label}: ([^\]]*)\]", text)
    return found[1].split(", ") if found else []


def details(text):
    for alias in listed("alias(?:es)?", text):
        yield f"alias {alias}"
    described = text.partition("Possible values:")[2]
    values = re.findall(r"^ +- ([^\s:]+)", described, re.MULTILINE)
    for value in listed("possible values", text) + values:
        yield f"value {value}"
    # A default of several words is a description, which may be reworded.
    for default in re.findall(r"\[default: ([^\s\]]+)\]", text):
        yield f"default {default}"


def argument_facts(command):
    position = 0
    for entry in ENTRY.split(help_of(command))[1:]:
        usage = re.split(r"  |\n", entry)[0]
        if usage.startswith("-"):
            flags = re.findall(r"(?<!\S)--?[\w-]+", usage)
            name, others = flags[-1], [f"alias {flag}" for flag in flags[:-1]]
            others += ["takes a value"] * ("<" in usage)
        else:
            position += 1
            name = f"argument {position}"
            others = ["is optional"] * usage.startswith("[")
            others += ["may be repeated"] * usage.endswith("...")
        yield name
        yield from (f"{name}  {detail}" for detail in [*others, *details(entry)])
    for alias in HIDDEN_ALIASES:
        refusal = run(*command.split(), alias).stderr
        if found := re.search(r"a value is required for '(--[\w-]+)", refusal):
            yield f"{found[1]}  alias {alias}"


def facts():
    for command in commands():
        line = f"pellicle {command}".strip()
        yield line
        yield from (f"{line}  {fact}" for fact in argument_facts(command))
