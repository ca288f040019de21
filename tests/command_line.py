"""For the tests that type commands."""

from click.testing import CliRunner

from tilesat.cli.app import app


def run(line, status=0, stdin=None):
    """Run a command in this process, and check its exit status."""
    done = CliRunner().invoke(app, line.split(), input=stdin, catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done
