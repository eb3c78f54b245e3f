"""The flags that train, tune and validate share."""

import argparse


def add_study_flags(
    parser: argparse.ArgumentParser, outcome_help: str = "the column with the outcome", *, needs_outcome: bool = True
) -> None:
    parser.add_argument("table", metavar="TABLE", help="a features table: CSV, xlsx, SPSS or Stata")
    parser.add_argument("--outcome", required=needs_outcome, metavar="COLUMN", help=outcome_help)
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder for the results")

    outcome = parser.add_argument_group("reading the outcome")
    outcome.add_argument("--event", default=(), metavar="A,B", help="the values that are the event, if that is unclear")
    outcome.add_argument("--time", metavar="COLUMN", help="follow-up, or dates START..END; the outcome is death")
    outcome.add_argument("--time-unit", choices=("days", "weeks", "months", "years"), help="if --time's name lacks it")

    patients = parser.add_argument_group("finding the patients")
    patients.add_argument("--id", metavar="COLUMN", help="the patient column (default: patient, id or the like)")
    patients.add_argument("--join", metavar="FILE", help="a spreadsheet with the outcome and clinical columns, by ID")
    patients.add_argument("--id-pattern", metavar="REGEX", help="the part of TABLE's IDs that names the patient")


def add_model_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--name", help="the new model's name")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="fixes the folds (default: 0)")


def add_stored_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a stored model's name, a model file, or the folder with one")
