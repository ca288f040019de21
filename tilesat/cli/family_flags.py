"""A family's parameters on the command line.

Which flags there are depends on the family, which may be a plug-in. So click is told of none of
them, and they are read from the words that it leaves over.
"""

import click

from tilesat.cli import options
from tilesat.errors import InputError

#: The name of each parameter that was given, with its text, in the order of the command line.
Flags = list[tuple[str, str]]

family_and_size = options.together(
    click.argument("family"),
    click.option(
        "--size", required=True, metavar="N", help="The side of the square; or a range, as 30-60:6."
    ),
)


class FamilyCommand(click.Command):
    """A command that takes a FAMILY, and hands its function that family's `Flags` as ``flags``."""

    ignore_unknown_options = True
    allow_extra_args = True

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Find the family among the words that click does not know, as a flag may come first."""
        left_over = super().parse_args(ctx, args)
        if not ctx.resilient_parsing:  # That is click's mode for shell completion.
            # Click has put the first unknown word in `family`, even if that word is a flag.
            family, flags = _family_and_flags([ctx.params["family"], *left_over])
            ctx.params.update(family=family, flags=flags)
        return left_over

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """End the help with the parameters of the built-in families."""
        with formatter.section("Parameters of the built-in families"):
            formatter.write_dl(_built_in_parameters())
            formatter.write_paragraph()
            formatter.write_text("Each takes a range, as 0.02-0.05:0.01, and may be repeated.")


def _built_in_parameters() -> list[tuple[str, str]]:
    """Return the flag and the help of each parameter that some built-in family has."""
    from tilesat.generators.families import find
    from tilesat.generators.family import BUILT_IN

    helps = {}
    for family in map(find, BUILT_IN):
        for key in family.defaults:
            helps[key] = family.setting(key).help
    return [(f"--{key} VALUE", f"{text[0].upper()}{text[1:]}.") for key, text in helps.items()]


def _family_and_flags(words: list[str]) -> tuple[str, Flags]:
    """Tell the family's name from its flags.

    >>> _family_and_flags(["--steps", "3", "stairs", "--top-row=on"])
    ('stairs', [('steps', '3'), ('top_row', 'on')])
    """
    family = None
    flags = []
    unread = iter(words)
    for word in unread:
        if word.startswith("--"):
            name, equals, attached = word.removeprefix("--").partition("=")
            text = attached if equals else next(unread, None)
            if text is None:
                raise _misplaced(word)
            flags.append((name.replace("-", "_"), text))
        elif family is None:
            family = word
        else:
            raise _misplaced(word)
    if family is None:
        raise click.MissingParameter(param_type="argument", param_hint="'FAMILY'")
    return family, flags


def _misplaced(word: str) -> InputError:
    return InputError(f"a family's parameter is given as --NAME VALUE, not as {word!r:.40}")
