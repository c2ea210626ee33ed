"""Check a certificate of polyregions, in format 1: ``python checker.py FILE``.

This file stands alone. It needs only Python 3.11, computes with integers and fractions, and never searches.
The manual's page "The format of certificates" defines the file, and proves each rule.
"""

import gzip
import json
import math
import re
import sys
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import compress, cycle, pairwise
from operator import mul
from typing import Any, TextIO

SLOPE_UNIT = 256  # a step gives slopes as multiples of 1/256
MOST_DIGITS = 20_000  # of an integer
MOST_CHARACTERS = 64_000_000  # of a line
MOST_BITS = 100_000  # of a common denominator, and of those of all levels together
MOST_ENTRIES = 20_000_000  # numbers in memory, where each 256 bits count as one
NODE_ENTRIES = MOST_BITS // 256  # since a node's value may be that long
ZERO, ONE = Fraction(0), Fraction(1)
NAMES = {"outputs": "y", "inputs": "x", "coordinates": "t"}

Form = tuple[list[tuple[int, Fraction]], Fraction]  # nodes, each with its weight; and a constant


class Invalid(Exception):
    """The file proves nothing."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Invalid(complaint)


def items(value: Any, length: int | None = None) -> list[Any]:
    require(type(value) is list, "a list is expected")
    require(length in (None, len(value)), "a list has the wrong length")
    return list(value)


def fields(record: Any, *names: str) -> list[Any]:
    require(type(record) is dict and set(record) == set(names), f"the keys must be just {', '.join(names)}")
    return [record[name] for name in names]


def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    require(len(dict(pairs)) == len(pairs), "a key is repeated")
    return dict(pairs)


def index(value: Any, count: int) -> int:
    require(type(value) is int and 0 <= value < count, "an index or a count is out of range")
    return int(value)


def number(value: Any) -> Fraction:
    is_text = type(value) is str and re.fullmatch("-?[0-9]+/[1-9][0-9]*", value)
    require(is_text or type(value) in (int, Fraction), 'a number must be an integer, or a text like "-2/3"')
    return Fraction(value)


def integers(value: Any, length: int | None = None) -> list[int]:
    require(set(map(type, items(value, length))) <= {int}, "a list of integers is expected")
    return list(value)


def by_node(value: Any) -> dict[int, int]:
    flat = integers(value)
    require(len(set(flat[::2])) * 2 == len(flat), "distinct nodes must alternate with their numbers")
    return dict(zip(flat[::2], flat[1::2], strict=True))


def common_multiple(denominators: Iterable[int]) -> int:
    common = 1
    for denominator in set(denominators):
        common = math.lcm(common, denominator)
        require(common.bit_length() <= MOST_BITS, "a common denominator is too long")
    return common


def added(quotients: list[tuple[int, int]], scale: int) -> Fraction:
    common = common_multiple([bottom for _, bottom in quotients])
    return Fraction(sum([top * (common // bottom) for top, bottom in quotients]), common * scale)


def scaled(numbers: Sequence[Fraction], denominator: int) -> list[int]:
    return [x.numerator * (denominator // x.denominator) for x in numbers]


def piecewise(function: Any) -> tuple[list[Fraction], list[Fraction], Fraction]:
    """Its bends; its first slope, and then the change at each bend; and its intercept."""
    bends, slopes, intercept = fields(function, "bends", "slopes", "intercept")
    bends, slopes = list(map(number, items(bends))), list(map(number, items(slopes, len(bends) + 1)))
    require(all(a < b for a, b in pairwise(bends)), "bends must increase")
    require(all(a != b for a, b in pairwise(slopes)), "the slope must change at each bend")
    return bends, [b - a for a, b in pairwise([ZERO, *slopes])], number(intercept)


class Range:
    """What is known about a node's feature. None is an infinite end."""

    def __init__(self, lower: Fraction | None, upper: Fraction | None, is_rectifier: bool) -> None:
        self.lower, self.upper, self.is_rectifier = lower, upper, is_rectifier
        may_be_negative, may_be_positive = lower is None or lower < 0, upper is None or upper > 0
        self.is_off = is_rectifier and not may_be_positive
        self.is_open = is_rectifier and may_be_negative and may_be_positive
        self.usual_slope = 0 if self.is_off or self.is_open else SLOPE_UNIT
        corners = [end for end in (lower, upper) if end is not None]
        corners += [ZERO] if may_be_negative and may_be_positive else []
        self.denominator = math.lcm(*(corner.denominator for corner in corners))
        self.corners = scaled(corners, self.denominator)

    def at_least(self, end: Fraction) -> "Range":
        return Range(end if self.lower is None else max(self.lower, end), self.upper, self.is_rectifier)

    def at_most(self, end: Fraction) -> "Range":
        return Range(self.lower, end if self.upper is None else min(self.upper, end), self.is_rectifier)

    def greatest(self, coefficient: int, passed: int) -> tuple[int, int]:
        """The greatest `coefficient` * output - `passed` * feature, as a numerator and a denominator."""
        left, right = (0 if self.is_rectifier else coefficient) - passed, coefficient - passed
        require(self.lower is not None or left >= 0, "the bound needs a lower end that is not known")
        require(self.upper is not None or right <= 0, "the bound needs an upper end that is not known")
        return max([z * (left if z < 0 else right) for z in self.corners]), self.denominator


LINEAR, POSITIVE, RECTIFIER = Range(None, None, False), Range(ZERO, None, False), Range(None, None, True)


@dataclass
class Level:
    """Nodes that read only earlier levels. Their weights and biases are integers over one denominator."""

    nodes: range
    denominator: int
    biases: list[int]
    blocks: list[tuple[list[int], list[tuple[int, Sequence[int]]]]]  # nodes; what they read, with weights


@dataclass
class Part:
    """The points of the domain on one side of some forks, by what is known to hold at all of them."""

    ranges: list[Range]  # by node
    rivals: dict[int, tuple[int, ...]]  # for each maximum, features of which it is the largest
    alternatives: set[int]  # those of the target that are still to be refuted
    walls: tuple[tuple[Sequence[int], Sequence[int]], ...]  # inside, the first's largest beats the second's


class Circuit:
    """A network on a domain, as numbered nodes. A node's feature is affine in earlier nodes' outputs."""

    def __init__(self, network: Any, domain: Any, target: Any, is_count: bool) -> None:
        self.levels: list[Level] = []
        self.is_count, self.entries, self.bits = is_count, 0, 0
        lower, upper, rows, embedding = fields(domain, "lower", "upper", "rows", "map")
        self.spend((len(items(lower)) + len(items(target)) // 10) * NODE_ENTRIES)
        ends = [[x if x is None else number(x) for x in items(e, len(lower))] for e in (lower, upper)]
        self.ranges = [Range(low, high, False) for low, high in zip(*ends, strict=True)]
        self.rivals: dict[int, tuple[int, ...]] = {}
        inputs = self.coordinates = range(len(lower))
        if embedding is not None:
            inputs = self.add([self.form(row, coordinates=self.coordinates) for row in items(embedding)])
        count, layers, _ = fields(network, "inputs", "layers", "ending")
        require(index(count, MOST_ENTRIES) == len(inputs), "the domain does not fit the network's inputs")
        values = [inputs]
        for layer in items(layers):
            sources, features, activation = fields(layer, "sources", "features", "activation")
            chosen = [values[index(source, len(values))] for source in items(sources)]
            self.spend(sum(map(len, chosen)))
            reads = [node for nodes in chosen for node in nodes]
            values.append(self.add_units([self.form(f, weights=reads) for f in items(features)], activation))
        self.sides = self.add([self.form(r, coordinates=self.coordinates) for r in items(rows)], POSITIVE)
        conditions = [[fields(c, "form", "strict") for c in items(each)] for each in items(target)]
        forms = [self.form(f, outputs=values[-1], inputs=inputs) for each in conditions for f, _ in each]
        require(all(type(strict) is bool for each in conditions for _, strict in each), "strict is a boolean")
        nodes = iter(self.add(forms))
        self.target = [[(next(nodes), strict) for _, strict in each] for each in conditions]

    def spend(self, entries: int) -> None:
        self.entries += entries
        require(self.entries <= MOST_ENTRIES, "the statement is too large")

    def form(self, record: Any, **reads: Sequence[int]) -> Form:
        *lists, constant = fields(record, *reads, "constant")
        terms = []
        for nodes, pairs in zip(reads.values(), map(items, lists), strict=True):
            terms += [(nodes[index(items(pair, 2)[0], len(nodes))], number(pair[1])) for pair in pairs]
        return terms, number(constant)

    def add(self, forms: list[Form], known: Range = LINEAR) -> range:
        nodes = range(len(self.ranges), len(self.ranges) + len(forms))
        numbers = [x for terms, bias in forms for x in (bias, *(weight for _, weight in terms))]
        denominator = common_multiple(x.denominator for x in numbers)
        bits = denominator.bit_length() + max((x.numerator.bit_length() for x in numbers), default=0)
        self.bits += bits + 8
        require(self.bits <= MOST_BITS, "the network is too deep for numbers so long")
        self.spend(len(numbers) * (1 + bits // 256) + len(forms) * NODE_ENTRIES)
        groups: dict[tuple[int, ...], dict[int, list[int]]] = {}  # by what they read
        for node, (terms, _) in zip(nodes, forms, strict=True):
            row = scaled([weight for _, weight in terms], denominator)
            groups.setdefault(tuple(read for read, _ in terms), {})[node] = row
        level = Level(nodes, denominator, scaled([bias for _, bias in forms], denominator), [])
        for reads, rows in groups.items():
            level.blocks.append((list(rows), list(zip(reads, zip(*rows.values(), strict=True), strict=True))))
        self.levels.append(level)
        self.ranges += [known] * len(forms)
        return nodes

    def add_units(self, forms: list[Form], activation: Any) -> range:
        if activation in ("linear", "relu"):
            return self.add(forms, RECTIFIER if activation == "relu" else LINEAR)
        if type(activation) is not dict:
            return self.add_piecewise(self.add(forms), items(activation))
        rank = index(fields(activation, "maxout")[0], len(forms) + 1)
        require(rank and len(forms) % rank == 0, "the rank does not divide the number of features")
        self.spend(len(forms) * rank)
        features = self.add(forms)
        units = [features[first : first + rank] for first in range(0, len(features), rank)]
        if self.is_count:
            maxima = self.add([([], ZERO)] * len(units))
            self.rivals.update(zip(maxima, map(tuple, units), strict=True))
            self.add([([(m, ONE), (f, -ONE)], ZERO) for m in maxima for f in self.rivals[m]], POSITIVE)
            return maxima
        sums = [[unit[0]] for unit in units]  # max(a, b) = a + relu(b - a), for each further feature b
        for k in range(1, rank):
            leads = [[(unit[k], ONE), *((v, -ONE) for v in a)] for unit, a in zip(units, sums, strict=True)]
            for a, rectifier in zip(sums, self.add([(lead, ZERO) for lead in leads], RECTIFIER), strict=True):
                a.append(rectifier)
        return self.add([([(v, ONE) for v in a], ZERO) for a in sums])

    def add_piecewise(self, features: range, functions: list[Any]) -> range:
        require(len(functions) in (1, len(features)), "there must be one function, or one for each unit")
        units = list(zip(features, cycle(map(piecewise, functions))))
        self.spend(10 * sum(len(bends) for _, (bends, _, _) in units))
        hinges = iter(self.add([([(z, ONE)], -b) for z, (bends, _, _) in units for b in bends], RECTIFIER))
        return self.add([([(z, s[0]), *((next(hinges), c) for c in s[1:])], b) for z, (_, s, b) in units])

    def features_at(self, point: list[Fraction], weight: int) -> list[int]:
        """All features, times one positive number. With a weight of 0 for 1, every bias counts as zero."""
        scale = common_multiple(x.denominator for x in point)
        scale *= math.prod(level.denominator for level in self.levels)  # so that no division below rounds
        features = scaled(point, scale)
        outputs = list(features)
        for level in self.levels:
            sums = {node: bias * scale * weight for node, bias in zip(level.nodes, level.biases, strict=True)}
            for nodes, columns in level.blocks:
                read = [outputs[node] for node, _ in columns]
                for place, node in enumerate(nodes):
                    sums[node] += sum(map(mul, read, [weights[place] for _, weights in columns]))
            for node, total in sums.items():
                z = max((outputs[f] for f in self.rivals.get(node, ())), default=total // level.denominator)
                features.append(z)
                outputs.append(max(z, 0) if self.ranges[node].is_rectifier else z)
        return features

    def bound(self, part: Part, form: dict[int, int], multipliers: Any, slopes: Any) -> Fraction:
        """An upper bound on a sum of features. Coefficients stay whole, since `scale` grows at each level."""
        multipliers, slopes, ranges = by_node(multipliers), by_node(slopes), part.ranges
        last = max([*form, *multipliers], default=-1)
        total, scale = ZERO, 1
        coefficients: dict[int, int] = {}  # of the outputs that are still to be replaced, times `scale`
        for level in reversed([level for level in self.levels if level.nodes.start <= last]):
            scale *= SLOPE_UNIT
            passed, gains = [], []
            for node in level.nodes:
                coefficient, share, known = coefficients.pop(node, 0), 0, ranges[node]
                if coefficient or node in multipliers:
                    share = coefficient * slopes.get(node, known.usual_slope)
                    if known.is_open or node in slopes or node in multipliers:  # or else the gain is zero
                        share += multipliers.get(node, 0) * scale
                        gains.append(known.greatest(coefficient * SLOPE_UNIT, share))
                passed.append(share + form[node] * scale if node in form else share)
            gains.append((sum(map(mul, passed, level.biases)), level.denominator))
            total += added(gains, scale)
            scale *= level.denominator
            coefficients = {node: c * SLOPE_UNIT * level.denominator for node, c in coefficients.items()}
            for node in compress(level.nodes, passed) if level.nodes.start in self.rivals else ():
                require(len(part.rivals[node]) == 1, "the bound needs the winner of a maximum")
                (winner,), share = part.rivals[node], passed[node - level.nodes.start]
                coefficients[winner] = coefficients.get(winner, 0) + share
            for nodes, columns in level.blocks:
                shares = [passed[node - level.nodes.start] for node in nodes]
                if nonzero := list(filter(None, shares)):
                    for read, weights in columns:
                        if not ranges[read].is_off:  # whose output is zero
                            amount = sum(map(mul, nonzero, compress(weights, shares)))
                            coefficients[read] = coefficients.get(read, 0) + amount
        sums = ((node, coefficients.get(node, 0) + form.get(node, 0) * scale) for node in self.coordinates)
        return total + added([ranges[node].greatest(c, 0) for node, c in sums if c], scale)


class Proof:
    """The steps of a file, which are read once and in order."""

    def __init__(self, file: TextIO) -> None:
        self.file, self.line = file, 0
        self.json = json.JSONDecoder(object_pairs_hook=unique_keys, parse_float=number, parse_constant=number)

    def read(self) -> Any:
        self.line += 1
        text = self.file.readline(MOST_CHARACTERS + 1)
        require(text, "the file ends before the proof does")
        is_short = len(text) <= MOST_CHARACTERS and sum(map(text.count, ",[{")) <= MOST_ENTRIES // 2
        require(is_short, "the line is too long")
        return self.json.decode(text)

    def witness(self, circuit: Circuit, step: Any, kind: str) -> list[int]:
        """The features at a point of the domain, or far along a ray that stays in it."""
        require(items(step, 2)[0] == kind, f"a step {kind} is expected")
        point, weight = list(map(number, items(step[1], len(circuit.coordinates)))), int(kind != "ray")
        for x, known in zip(point, circuit.ranges, strict=False):
            gaps = [s * (x - weight * e) for s, e in ((1, known.lower), (-1, known.upper)) if e is not None]
            require(min(gaps, default=0) >= 0, "the witness is outside the domain's bounds")
            is_fixed = known.lower == known.upper
            require(kind != "region" or all(gaps) or is_fixed, "the witness is on one of the domain's bounds")
        features = circuit.features_at(point, weight)
        require(all(features[node] >= 0 for node in circuit.sides), "the witness breaks a row of the domain")
        return features

    def tree(self, circuit: Circuit) -> int:
        """Check a tree of parts that covers the domain, and count its regions."""
        walls = tuple(((node,), ()) for node in circuit.sides)
        waiting = [Part(list(circuit.ranges), dict(circuit.rivals), set(range(len(circuit.target))), walls)]
        size, regions = max(len(circuit.ranges) + 10 * len(circuit.target), 2000), 0
        while waiting:
            if not waiting[-1].alternatives:
                waiting.pop()
                continue
            kind, *arguments = step = items(self.read()) or [None]
            if kind in ("split", "pick", "only"):
                require(len(waiting) * size <= MOST_ENTRIES, "the forks are nested too deeply")
                waiting.append(fork(circuit, waiting[-1], kind, arguments))
            elif kind == "region" and circuit.is_count:
                check_region(waiting.pop(), self.witness(circuit, step, kind))
                regions += 1
            else:
                learn(circuit, waiting[-1], kind, arguments)
        return regions

    def claim(self, network: Any, domain: Any, claim: Any) -> None:
        require(type(claim) is dict and len(claim) == 1, "there must be one claim")
        ((kind, content),) = claim.items()
        if kind == "regions":
            found = self.tree(Circuit(network, domain, [[]], is_count=True))
            require(found == integers([content])[0], f"the proof has {found} regions, unlike the claim")
        elif kind == "never":
            domains, targets = (domain, content) if type(domain) is list else ([domain], [content])
            require(domains, "the list of domains is empty")
            for one, target in zip(domains, items(targets, len(domains)), strict=True):
                self.tree(Circuit(network, one, target, is_count=False))
        elif kind == "somewhere":
            circuit = Circuit(network, domain, content, is_count=False)
            z = self.witness(circuit, self.read(), "point")
            met = (all(z[node] > 0 if strict else z[node] >= 0 for node, strict in a) for a in circuit.target)
            require(any(met), "the point misses the target")
        else:
            require(kind in ("maximum", "minimum"), "the claim is of no known kind")
            self.extreme(network, domain, 1 if kind == "maximum" else -1, *fields(content, "output", "value"))

    def extreme(self, network: Any, domain: Any, sign: int, output: Any, value: Any) -> None:
        unbounded, empty = ("inf", "-inf") if sign > 0 else ("-inf", "inf")
        constant = 0 if value in (unbounded, empty) else -sign * number(value)
        beyond = {"form": {"outputs": [[output, sign]], "inputs": [], "constant": constant}, "strict": True}
        circuit = Circuit(network, domain, [[beyond]], is_count=False)
        if value == empty:
            circuit = Circuit(network, domain, [[]], is_count=False)
        else:
            excess = self.witness(circuit, self.read(), "point")[-1]
            require(excess >= 0 or value == unbounded, "the point does not attain the value")
        if value == unbounded:
            require(self.witness(circuit, self.read(), "ray")[-1] > 0, "the output is bounded on the ray")
        else:
            self.tree(circuit)


def fork(circuit: Circuit, part: Part, kind: str, arguments: list[Any]) -> Part:
    """Return the first half of a part, and leave the second in its place."""
    first = Part(list(part.ranges), dict(part.rivals), set(part.alternatives), part.walls)
    if kind == "only":
        first.alternatives = {index(items(arguments, 1)[0], len(circuit.target))}
        part.alternatives -= first.alternatives
        return first
    node, where = index(items(arguments, 2)[0], len(part.ranges)), arguments[1]
    if kind == "split":
        known, end = part.ranges[node], number(where)
        require(not circuit.is_count or (known.is_open and end == 0), "a count splits only open bends")
        first.ranges[node], part.ranges[node] = known.at_most(end), known.at_least(end)
    else:
        first.rivals[node], part.rivals[node] = (where,), others(part, node, where)
    if circuit.is_count:
        ahead, behind = ((), (node,)) if kind == "split" else (first.rivals[node], part.rivals[node])
        first.walls, part.walls = (*part.walls, (ahead, behind)), (*part.walls, (behind, ahead))
    return first


def others(part: Part, node: int, feature: Any) -> tuple[int, ...]:
    rivals = part.rivals.get(node, ())
    require(integers([feature])[0] in rivals and len(rivals) > 1, "the feature is not one of several rivals")
    return tuple(rival for rival in rivals if rival != feature)


def learn(circuit: Circuit, part: Part, kind: Any, arguments: list[Any]) -> None:
    require(kind in ("upper", "lower", "drop", "refute"), "the step is of no known kind")
    *subject, weights, multipliers, slopes = items(arguments, 4 if kind == "refute" else 5)
    require(min(integers(weights), default=0) >= 0, "a weight is negative")
    if kind == "refute":
        conditions = circuit.target[index(subject[0], len(circuit.target))]
        form = dict(zip((node for node, _ in conditions), items(weights, len(conditions)), strict=True))
        bound = circuit.bound(part, form, multipliers, slopes)
        is_strict = any(form[node] for node, strict in conditions if strict)
        require(bound < 0 or (bound == 0 and is_strict), "the bound does not refute the alternative")
        part.alternatives.discard(subject[0])
        return
    node = index(subject[0], len(part.ranges))
    require(sum(weights) > 0, "the weights are all zero")
    if kind == "drop":
        rest = others(part, node, subject[1])
        form = {rival: -weight for rival, weight in zip(rest, items(weights, len(rest)), strict=True)}
        bound = circuit.bound(part, form | {subject[1]: sum(weights)}, multipliers, slopes)
        require(bound <= 0, "the bound does not show that the feature loses")
        part.rivals[node] = rest
    else:
        factor, end = items(weights, 1)[0] * (1 if kind == "upper" else -1), number(subject[1])
        bound = circuit.bound(part, {node: factor}, multipliers, slopes)
        require(bound <= factor * end, "the bound does not reach the end that is claimed")
        part.ranges[node] = part.ranges[node].at_most(end) if factor > 0 else part.ranges[node].at_least(end)


def check_region(part: Part, features: list[int]) -> None:
    require(not any(known.is_open for known in part.ranges), "a rectifier is still open")
    require(all(len(rivals) == 1 for rivals in part.rivals.values()), "a maximum is still open")
    for sides in part.walls:
        ahead, behind = (max((features[node] for node in side), default=0) for side in sides)
        require(ahead > behind, "the witness is not strictly inside its part")


def listed(texts: list[str], joint: str, none: str = "") -> str:
    return joint.join(texts[:12] + [f"{len(texts) - 12} more in line 1"] * (len(texts) > 12)) or none


def condition_in_words(form: dict[str, Any], strict: bool = False) -> str:
    terms = [f"{weight} {NAMES[key]}{place}" for key in NAMES for place, weight in form.get(key, [])]
    return f"{listed(terms, ' + ', '0')} + {form['constant']} {'>' if strict else '>='} 0"


def claim_in_words(domain: dict[str, Any], kind: str, claim: Any) -> str:
    ends = enumerate(zip(domain["lower"], domain["upper"], strict=True))
    bounds = [f"t{i} in [{'-inf' if a is None else a}, {'inf' if b is None else b}]" for i, (a, b) in ends]
    limits = [*map(condition_in_words, domain["rows"]), *bounds]
    where = f"Where x is {'t' if domain['map'] is None else 'the map of t in line 1'}, with"
    if kind in ("never", "somewhere"):
        union = [listed([condition_in_words(**c) for c in each], " and ", "0 >= 0") for each in claim]
        fact = f"{'no' if kind == 'never' else 'some'} point has {listed(union, ', or ', '0 > 0')}"
    elif kind == "regions":
        fact = f"there are exactly {claim} regions"
    else:
        fact = f"the {kind} of y{claim['output']} is {claim['value']}"
    return f"{where} {listed(limits, ' and ', 'no t')}:\n  {fact}."


def in_words(statement: dict[str, Any]) -> str:
    network, domain, [(kind, claim)] = statement["network"], statement["domain"], statement["claim"].items()
    cases = zip(domain, claim, strict=True) if type(domain) is list else [(domain, claim)]
    sizes = listed([str(len(layer["features"])) for layer in network["layers"]], ", ", "no")
    title = f"Proved of a network with {network['inputs']} inputs x, layers of {sizes} features, outputs y"
    ending = "" if network["ending"] is None else f" taken before its ending {json.dumps(network['ending'])}"
    return f"{title}{ending}.\n" + listed([claim_in_words(one, kind, c) for one, c in cases], "\n")


def check(path: str) -> dict[str, Any]:
    """Return the statement if the file proves it. Otherwise raise `Invalid`, which names the line."""
    with (gzip.open if path.lower().endswith(".gz") else open)(path, "rt", encoding="utf-8-sig") as file:
        proof = Proof(file)
        try:
            statement = proof.read()
            name, version, *problem = fields(statement, "format", "version", "network", "domain", "claim")
            require(name == "polyregions-certificate" and integers([version]) == [1], "this is not format 1")
            proof.claim(*problem)
            require(len(rest := file.read(9)) < 9 and not rest.strip(), "lines follow the proof's end")
            return dict(statement)
        except Invalid as error:
            raise Invalid(f"line {proof.line}: {error}") from None
        except (ValueError, RecursionError, EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise Invalid(f"line {proof.line} cannot be read as part of a certificate: {error}") from None


if __name__ == "__main__":
    sys.set_int_max_str_digits(MOST_DIGITS)
    try:
        require(len(sys.argv) == 2, "give the name of one file")
        print(in_words(check(sys.argv[1])))
    except (Invalid, OSError) as error:
        sys.exit(f"Not proved: {error}")
