"""A Griffe extension that shows the keywords of a `spelled_out` function in the API reference.

Griffe's own `unpack_typeddict` leaves out inherited keys, and shows no defaults.
"""

import griffe


class SpelledOut(griffe.Extension):
    def on_function(self, *, func, **_):
        if any(decorator.callable_path.endswith(".spelled_out") for decorator in func.decorators):
            for variant in func, *(func.overloads or ()):
                *parameters, packed = variant.parameters
                if str(packed.annotation) == "KeywordsAndStyle":
                    path, rest, packed.annotation = (
                        "polyregions._search.keywords.ListingKeywords",
                        [packed],
                        "Any",
                    )
                else:
                    path, rest = packed.annotation.slice.canonical_path, []
                keywords = parameters_of(func.modules_collection[path])
                variant.parameters = griffe.Parameters(*parameters, *keywords, *rest)


def parameters_of(typed_dict):
    for base in reversed([typed_dict, *typed_dict.mro()]):
        for name, key in base.members.items():
            kind = griffe.ParameterKind.keyword_only
            yield griffe.Parameter(name, annotation=key.annotation, kind=kind, default="None")
