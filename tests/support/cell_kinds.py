"""Asking a question on each kind of cell, whatever the dimension."""

import copy
import math
from dataclasses import replace

import polyregions as pr
from polyregions import _core


def _on(kind, network, domain):
    domain = (
        pr.Box([-math.inf] * network.inputs, [math.inf] * network.inputs)
        if domain is None
        else copy.copy(domain)
    )
    if (chart := domain._chart()) is not None:
        domain._set(_cached_chart=replace(chart, cells=kind))
    return network, domain


def on_vertices(network, domain=None):
    """The first two arguments of a question, with a domain whose chart names the kind of cell."""
    return _on(_core.CellKind.vertices, network, domain)


def on_simplex(network, domain=None):
    return _on(_core.CellKind.simplex, network, domain)


def on_image(network, domain=None):
    """Only a bounded box has these cells, if the first layer alone reads it. Otherwise, as `on_simplex`."""
    return _on(_core.CellKind.image, network, domain)


EVERY_KIND = (on_vertices, on_simplex, on_image)
