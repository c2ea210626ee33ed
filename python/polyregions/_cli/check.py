"""``polyregions check``."""

import argparse
import json
import sys
from typing import Any

from .. import checker
from .._base.errors import InvalidInputError
from .._certificates.statement import domain_record, network_record, target_record
from .._certificates.steps import statement_text
from .._network.network import Network
from .._questions.verify import cases_on_values
from .._readers.vnnlib.read import read_property
from . import arguments


def add_parser(subparsers: arguments.Subparsers) -> argparse.ArgumentParser:
    parser = subparsers.add_parser(
        "check",
        help="check a certificate",
        description="Print what a certificate proves, or its first false step. The exit status is 0 or 1.",
        allow_abbrev=False,
    )
    parser.add_argument("proof", metavar="FILE", help="the certificate")
    parser.add_argument("--network", dest="file", metavar="MODEL", help="confirm that it is about this model")
    group = parser.add_argument_group("problem", "With --network, confirm one of these too.")
    choice = arguments.add_domain_arguments(group)
    choice.add_argument("--property", metavar="FILE", help="a .vnnlib file, of which it gives the verdict")
    arguments.add_reading_arguments(parser)
    return parser


def run(args: argparse.Namespace) -> None:
    network = domain = None
    if args.file is not None and (args.box or args.domain):
        network, domain = arguments.read_network_and_domain(args)
    elif args.file is not None:
        network = arguments.read_network(args)
    elif args.box or args.domain or args.property:
        raise InvalidInputError("--box, --domain and --property need --network")
    digits = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(checker.MOST_DIGITS)
    try:
        statement = checker.check(args.proof)
        lines = [checker.in_words(statement)]
        if network is not None:
            lines.append(_same_network(statement["network"], network, args.file))
            if args.property is not None:
                lines.append(_same_property(statement, network, args.property))
            elif args.box or args.domain:
                lines.append(_same_domain(statement, network, domain))
    finally:
        sys.set_int_max_str_digits(digits)
    print("\n".join(lines))


def _as_read(record: Any) -> Any:
    return json.loads(statement_text(record))


def _same_network(stated: dict[str, Any], network: Network, name: str) -> str:
    is_of_scores = stated["ending"] is None and network.ending is not None
    record = _as_read(network_record(network.scores if is_of_scores else network))
    if stated == record:
        return f"That network is {name}" + f" without its ending, {network.ending}" * is_of_scores + "."
    pairs = enumerate(zip(stated["layers"], record["layers"], strict=False))
    where = next((f"layer {i}" for i, (a, b) in pairs if a != b), "their number of layers, inputs or ending")
    raise checker.Invalid(f"the proof is right, but its network is not {name}: they differ in {where}")


def _same_domain(statement: dict[str, Any], network: Network, domain: Any) -> str:
    record = domain_record(domain, network.inputs, is_count="regions" in statement["claim"])
    if statement["domain"] != _as_read(record):
        raise checker.Invalid("the proof is right, but its domain is not the one that was given")
    return "Its domain is the one that was given."


def _same_property(statement: dict[str, Any], network: Network, name: str) -> str:
    (stated := read_property(name)).check_fits(network)
    cases = [
        _as_read([domain_record(domain, network.inputs), target_record(union)])
        for domain, union in cases_on_values(network, stated)
    ]
    domain, ((kind, target),) = statement["domain"], statement["claim"].items()
    proved = (
        list(map(list, zip(domain, target, strict=True))) if isinstance(domain, list) else [[domain, target]]
    )
    if statement["network"]["ending"] == network.ending:
        if kind == "never" and proved == cases:
            return f"So the property in {name} holds over the real numbers (unsat)."
        if kind == "somewhere" and proved[0] in cases:
            return f"So the property in {name} is violated over the real numbers (sat)."
    raise checker.Invalid(f"the proof is right, but its claim is not a verdict on {name}")
