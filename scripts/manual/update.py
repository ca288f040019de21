"""Rewrite the parts of the manual that the command line already knows.

    python scripts/manual/update.py            # rewrite them
    python scripts/manual/update.py --check    # only name the pages that are stale

A page asks for such a *region* by its name, and all that lies between the two marks is replaced:

    <!-- generated: families -->
    <!-- end generated -->

The text comes from click's command objects and from what the listing commands print with
``--json``, so the manual says what a user would be told.
"""

import argparse
import inspect
import json
import re
import subprocess
import sys
import textwrap
from collections import Counter, defaultdict
from pathlib import Path

import click

from tilesat.cli.app import app
from tilesat.experiments.instance_features import feature as features

ROOT = Path(__file__).parents[2]
REGION = re.compile(r"<!-- generated: (?P<name>.+?) -->\n.*?<!-- end generated -->", re.DOTALL)
#: A flag is described once, as a shared flag, if so many commands describe it alike.
SHARED_FROM = 5
#: The width at which generated sentences are wrapped.
PAGE_WIDTH = 120


# Markdown


def code_list(names):
    return ", ".join(f"`{name}`" for name in names)


def paragraph(text):
    return textwrap.fill(text, PAGE_WIDTH, break_long_words=False, break_on_hyphens=False)


def table(header, rows):
    lines = []
    for row in [header, ["---"] * len(header), *rows]:
        cells = [cell.replace("|", "\\|") for cell in row]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def as_typed(value):
    """Return a default value as it is typed on the command line."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, list):
        return ",".join(map(as_typed, value))
    return str(value)


# Commands


def flags_of(command):
    """Return the spelling and the help of each flag, as ``--help`` prints them."""
    context = click.Context(command)
    options = [each for each in command.params if isinstance(each, click.Option)]
    return [option.get_help_record(context) for option in options if not option.hidden]


def flag_table(flags):
    rows = [[f"`{spelling}`", " ".join(meaning.split())] for spelling, meaning in flags]
    return table(["flag", "meaning"], rows)


def long_name(spelling):
    """Return ``--jobs`` for ``-j, --jobs N``."""
    names = [word.rstrip(",") for word in spelling.split() if word.startswith("-")]
    return names[-1]


def command_reference(command, shared_flags):
    arguments = " ".join(command.collect_usage_pieces(click.Context(command)))
    parts = [f"```text\ntilesat {command.name} {arguments}\n```", inspect.cleandoc(command.help)]
    flags = flags_of(command)
    own = [flag for flag in flags if flag not in shared_flags]
    if own:
        parts.append(flag_table(own))
    shared = [long_name(flag[0]) for flag in flags if flag in shared_flags]
    if shared:
        parts.append(paragraph(f"[Shared flags](#shared-flags): {code_list(shared)}."))
    return "\n\n".join(parts)


def command_regions():
    commands = [app.commands[name] for name in sorted(app.commands)]
    uses = Counter(flag for command in commands for flag in flags_of(command))
    shared_flags = [flag for flag, count in uses.items() if count >= SHARED_FROM]
    shared_flags.sort(key=lambda flag: long_name(flag[0]))
    index = [
        [f"[`{command.name}`](#{command.name})", command.get_short_help_str(PAGE_WIDTH)]
        for command in commands
    ]
    regions = {
        "commands": table(["command", "what it does"], index),
        "shared flags": flag_table(shared_flags),
    }
    for command in commands:
        regions[f"command {command.name}"] = command_reference(command, shared_flags)
    return regions


# Solvers, formulations and families


def listing(command):
    """Return the entries that a listing command prints."""
    arguments = [sys.executable, "-m", "tilesat", command, "--json"]
    printed = subprocess.run(arguments, stdout=subprocess.PIPE, check=True).stdout
    return json.loads(printed)[command]


def names_of(solvers):
    return paragraph(code_list(solver["name"] for solver in solvers) + ".")


def ability_table(solvers):
    every_rule = {kind for solver in solvers for kind in solver["honours"]}
    rows = []
    for solver in solvers:
        rules = set(solver["honours"])
        rows.append(
            [
                f"`{solver['name']}`",
                solver["summary"],
                ", ".join(solver["questions"]),
                ", ".join(solver["features"]),
                "all" if rules == every_rule else ", ".join(sorted(rules)),
            ]
        )
    return table(["solver", "method", "questions", "features", "rules"], rows)


def setting_table(solvers):
    """Return one row for each setting. Solvers that declare it alike share the row."""
    owners = defaultdict(list)
    for solver in solvers:
        for name, setting in solver["declared"].items():
            default = as_typed(setting["default"])
            shown_default = f"`{default}`" if default else "empty"
            row = (f"`{name}`", shown_default, setting["range"], setting["help"])
            owners[row].append(solver["name"])
    rows = [[code_list(names), *row] for row, names in owners.items()]
    return table(["solvers", "setting", "default", "values", "meaning"], sorted(rows))


def solver_regions():
    solvers = listing("solvers")
    return {
        "solvers": ability_table(solvers),
        "settings": setting_table(solvers),
        "solvers for exact covers": names_of(each for each in solvers if not each["needs_board"]),
        "solvers for rules": names_of(each for each in solvers if set(each["honours"])),
        "solvers for CNF": names_of(each for each in solvers if "encoding" in each["settings"]),
    }


def formulation_table():
    rows = [[f"`{each['name']}`", each["summary"]] for each in listing("formulations")]
    return table(["formulation", "variables and clauses"], rows)


def feature_table():
    rows = [
        [f"`{group}`", f"`{name}`", meaning]
        for group in features.BUILT_IN
        for name, meaning in features.REGISTRY.find(group).meanings.items()
    ]
    return table(["group", "feature", "meaning"], rows)


def family_table():
    rows = []
    for family in listing("families"):
        flags = [f"--{name} {as_typed(value)}" for name, value in family["parameters"].items()]
        rows.append([f"`{family['name']}`", family["summary"], family["answer"], code_list(flags)])
    return table(["family", "instances", "answer", "parameters, with their defaults"], rows)


# Pages


def all_regions():
    """Return the text of each region, by its name."""
    return {
        **command_regions(),
        **solver_regions(),
        "formulations": formulation_table(),
        "features": feature_table(),
        "families": family_table(),
    }


def filled(text, regions):
    """Return the text of a page with its regions up to date."""

    def region(match):
        name = match["name"]
        return f"<!-- generated: {name} -->\n\n{regions[name]}\n\n<!-- end generated -->"

    return REGION.sub(region, text)


def require_a_place_for_each(regions, texts):
    """Stop if a page asks for an unknown region, or if no page has, say, a new command."""
    asked = {name for text in texts for name in REGION.findall(text)}
    if unknown := asked - regions.keys():
        sys.exit(f"Remove the regions that nothing generates: {sorted(unknown)}")
    if homeless := regions.keys() - asked:
        sys.exit(f"Mark a place in the manual for these regions: {sorted(homeless)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--check", action="store_true", help="fail if a page is stale")
    options = parser.parse_args()

    pages = sorted((ROOT / "docs").rglob("*.md"))
    texts = {page: page.read_text(encoding="utf-8") for page in pages}
    regions = all_regions()
    require_a_place_for_each(regions, texts.values())

    stale = [page for page, text in texts.items() if filled(text, regions) != text]
    if options.check and stale:
        names = ", ".join(str(page.relative_to(ROOT)) for page in stale)
        sys.exit(f"Out of date: {names}. Run: python scripts/manual/update.py")
    for page in stale:
        page.write_text(filled(texts[page], regions), encoding="utf-8")
        print(f"wrote {page.relative_to(ROOT)}")


if __name__ == "__main__":
    main()
