"""Flags, subcommands and environment variables."""

import pytest

from tests.checks.code.conftest import COMMAND_LINE, block

CLICK = """
import click

@click.group()
@click.option("--verbose")
def main(verbose): ...

@main.command()
@click.option("--retries", default=3)
@click.option("--cache/--no-cache")
def get(retries, cache): ...

@main.command(name="put")
@click.option("--force")
def upload(force): ...

@main.group()
def keys(): ...

@keys.command()
def list_all_command(): ...

@main.command(context_settings={"ignore_unknown_options": True})
def run(): ...
"""
TYPER = """
import typer

app = typer.Typer()

@app.callback()
def main(verbose: bool = False): ...

@app.command()
def get(retries: int = typer.Option(3), cache: bool = True): ...

@app.command("put")
def upload(overwrite: Annotated[bool, typer.Option("--force")] = False): ...
"""


@pytest.mark.parametrize(
    "files", [{}, {"tern/cli.py": CLICK}, {"tern/cli.py": TYPER}], ids=["argparse", "click", "typer"]
)
def test_each_parser_gives_its_commands_flags_and_defaults(wrong, files):
    right = "tern --verbose get --retries=2 --no-cache 'a --b' | jq --raw\nuv run tern put --force --help -- --any"
    stale = "tern get \\\n  --retrys 1\nA=1 tern get --force\npython -m tern putt"
    found = wrong(block(f"{right}\n{stale}", "sh") + "`--retries` defaults to 4.", files)
    assert found == {"--retrys": "--retries", "--force": "", "putt": "put", "4": "3"}


def test_a_group_has_only_its_commands_and_a_wrapper_takes_any_flag(wrong):
    page = block("$ tern keys list-all\n$ tern keys drop\n$ tern run --anything\ntern printed this", "console")
    assert list(wrong(page, {"tern/cli.py": CLICK})) == ["drop"]


def test_a_flag_in_prose_is_that_of_the_command_beside_it(wrong):
    page = "Give `tern get` the flag `--force`.\n\n# More\n\nTry `--force`, `--verbos` or pip's `--upgrade`."
    assert wrong(page) == {"--force": "", "--verbos": "--verbose"}


def test_a_plugin_may_add_commands(wrong):
    assert list(wrong("Run `tern sync`.\n\n## Plugins\n\nRun `tern cluster --fast`.")) == ["sync"]


def test_a_program_in_another_language_has_the_flags_that_its_source_spells(wrong):
    files = {
        "pyproject.toml": "",
        "Cargo.toml": '[package]\nname = "tern"',
        "src/main.rs": "struct A { dry_run: bool }",
    }
    assert list(wrong(block("tern --dry-run --colour", "sh"), files, package={})) == ["--colour"]


def test_only_variables_with_the_projects_prefix_are_checked(wrong):
    page = "Set `TERN_API_TOKEN`, `TERN_API_KEY` or `HOME_DIR`.\n" + block("export TERN_API_TOKN=1", "sh")
    assert wrong(page) == {"TERN_API_KEY": "TERN_API_TOKEN", "TERN_API_TOKN": "TERN_API_TOKEN"}


def test_a_variable_may_be_built_from_a_settings_name(wrong):
    files = {
        "tern/settings.py": 'class Settings(Base):\n    model_config = dict(env_prefix="TERN_")\n    log_level = 1'
    }
    assert list(wrong("Set `TERN_LOG_LEVEL` or `TERN_COLOUR`.", files)) == ["TERN_COLOUR"]


@pytest.mark.parametrize(
    ("source", "line"),
    [
        (f"{COMMAND_LINE}\nparser.parse_known_args()", "tern get --anything"),
        (f"{COMMAND_LINE}\nget.add_argument('rest', nargs=argparse.REMAINDER)", "tern get --anything"),
        (f"{COMMAND_LINE}\nfor name in (anything,): commands.add_parser(name)", "tern anything"),
        (CLICK.replace("@main.group()", "@main.group(cls=DefaultGroup)"), "tern keys --force"),
    ],
)
def test_a_parser_that_takes_more_than_it_spells_out_raises_only_near_misses(wrong, source, line):
    assert list(wrong(block(f"{line}\ntern get --retrys 1", "sh"), {"tern/cli.py": source})) == ["--retrys"]


def test_a_flags_wrong_default_quotes_its_own_line(problems):
    source = "p.add_argument(\n  '--depth',\n  default=3)\nprint('--depth')"
    [problem] = problems("`--depth` defaults to 4.", {"tern/cli.py": source})
    assert [line.text for line in problem.cited] == ["default=3)"]
