"""The `predict` command."""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from foldwise.cli import options
from foldwise.cli.learning import source
from foldwise.cli.options import AsJson, File, Layout, Text
from foldwise.cli.session import session


@options.with_groups
def predict(
    file: File,
    *,
    model: Annotated[str, Option("--model", "-m", metavar="ID", help="A model's id or alias.")],
    output: Annotated[
        Text, Option("--output", "-o", metavar="FILE", help="A name with .parquet gets Parquet.")
    ] = None,
    id_column: Annotated[Text, Option(metavar="COLUMN", help="Copy it beside each row.")] = None,
    threshold: Annotated[
        float | None, Option(help="Two classes: positive from this probability.")
    ] = None,
    on_error: Annotated[
        Text, Option(metavar="refuse|skip", help="`skip` leaves a bad row without a label.")
    ] = None,
    explain: Annotated[bool, Option("--explain", help="With --json: say why.")] = False,
    layout: Layout,
    as_json: AsJson = False,
) -> None:
    """Write each row's label and probabilities, as CSV."""
    if explain and not as_json:
        raise BadParameter("Explanations fit in no table. Add --json.", param_hint="--explain")
    if output not in (None, "-") and Path(str(output)).resolve() == Path(file).resolve():
        raise BadParameter("That would overwrite the table.", param_hint="--output")
    with session(as_json) as (client, screen):
        from foldwise.cli.sheet import to_csv, to_parquet

        answer = client.predict(
            model,
            source(file),
            id_column=id_column,
            threshold=threshold,
            on_error=on_error,
            explain=explain or None,
            **options.given(layout),
        )
        for warning in answer.warnings:
            screen.note(f"warning: {warning.detail}")
        if answer.errors:
            screen.note(f"warning: {len(answer.errors):,} row(s) were skipped.")
        if as_json:
            data = answer.model_dump_json(exclude_unset=True, ensure_ascii=True).encode() + b"\n"
        elif output and output.endswith(".parquet"):
            data = to_parquet(answer)
        else:
            data = to_csv(answer)
        screen.save(data, output or "-")
