"""Models that end in a softmax, a label or an increasing map: read with their ending, or refused."""

import pickle
import re
import warnings

import numpy as np
import polyregions as pr
import pytest
import skl2onnx
import torch
from onnx_models import load
from sklearn import compose, decomposition, impute, linear_model, pipeline, preprocessing, svm
from sklearn.neural_network import MLPClassifier, MLPRegressor
from torch import nn
from torch_models import Function, through_onnx

NAMES = torch.tensor([7, 3, 5])
Z = [2, -1, 0.5]

# What follows the scores z = Z; the network's scores; its ending.
ENDED = {
    "tanh": (lambda z: 2 * z.tanh(), Z, "tanh, times 2"),
    "shifted": (lambda z: z[:, 0].tanh() + 0.5, [2], "tanh, plus 1/2"),
    "softsign, which is spelled out": (nn.Softsign(), Z, "softsign"),
    "others": (lambda z: nn.SELU()(nn.Softplus()(z.atan())).sqrt().exp() ** 3, Z, "atan, softplus, elu .* 3"),
    "a slope": (
        lambda z: nn.CELU(0.5)(2 * nn.Softplus()(z) / 2 - 1),
        Z,
        "softplus, times 2, plus -2, elu 1, times 1/2",
    ),
    "decreasing": (lambda z: 1 / (1 + z.exp()), [-2, 1, -0.5], "times -1, exp, plus 1, power -1"),
    "log sigmoid": (nn.LogSigmoid(), Z, "log_sigmoid"),
    "softmin": (nn.Softmin(1), [-2, 1, -0.5], "softmax"),
    "softmax by hand": (lambda z: (e := z.exp()) / e.sum(1, keepdim=True), Z, "softmax"),
    "a guarded sum": (lambda z: (e := z.exp()) / (e.sum(1, keepdim=True) + 0.5), Z, "exp, normalize 1/2"),
    "less the logsumexp": (lambda z: (z - z.logsumexp(1, keepdim=True)).softmax(1), Z, "softmax"),
    "log softmax": (lambda z: z.log_softmax(1), Z, "log_softmax"),
    "a loss": (lambda z: -z.softmax(1).log(), [-2, 1, -0.5], "times -1, log_softmax, times -1"),
    "reordered": (lambda z: z.tanh().softmax(1)[:, [2, 0, 1, 0]], [0.5, 2, -1, 2], "tanh, softmax"),
    "two of a softmax": (lambda z: z.softmax(1)[:, 1:], [-1, 0.5], "softmax"),
    "one of a pair": (lambda z: z[:, :2].softmax(1)[:, 1], [-3], "sigmoid"),
    "one of a negated pair": (lambda z: 1 - z[:, :2].softmax(1)[:, 1], [3], "sigmoid"),
    "two classes": (lambda z: torch.cat([1 - (p := z[:, :1].sigmoid()), p], 1), [-2, 2], "sigmoid"),
    "one of a pair, and its complement": (
        lambda z: torch.cat([1 - (p := z[:, :2].softmax(1)[:, 1:]), p], 1),
        [3, -3],
        "sigmoid",
    ),
    "two softmaxes": (lambda z: (z[:, :2].softmax(1), z[:, 1:].softmax(1)), [2, -1, -1, 0.5], "softmax"),
    "down the columns": (lambda z: torch.stack([z, -z], 1).softmax(1), [*Z, -2, 1, -0.5], "softmax"),
    "two heads": (lambda z: (z[:, :1].sigmoid(), z[:, 1:]), Z, "sigmoid; identity"),
    "argmax": (lambda z: z.softmax(1).argmax(1), Z, "argmax"),
    "argmin": (lambda z: z.argmin(1, keepdim=True).float(), [-2, 1, -0.5], "argmax"),
    "indices": (lambda z: z.max(1).indices, Z, "argmax"),
    "ranking": (lambda z: z.topk(2).indices, Z, "top 2"),
    "names": (lambda z: NAMES[z.argmax(1)], Z, "argmax, names 7 3 5"),
    "an action and a value": (lambda z: (z[:, :2].argmax(1), z[:, 2:]), Z, "argmax; identity"),
    "threshold": (lambda z: (z > 0.25).long(), [1.75, -1.25, 0.25], "positive"),
    "a threshold that is met": (lambda z: z >= 0.5, [1.5, -1.5, 0], "nonnegative"),
    "not above": (lambda z: ~(z > 0.5), [-1.5, 1.5, 0], "nonnegative"),
    "half": (lambda z: z.sigmoid() < 0.5, [-2, 1, -0.5], "positive"),
    "half of a pair": (lambda z: z[:, :2].softmax(1)[:, 0] > 0.5, [3], "positive"),
    "rounding": (lambda z: z.sigmoid().round(), Z, "positive"),
    "sign": (lambda z: z.sign(), Z, "sign"),
}
REFUSED = {
    "one entry of it": lambda z: z.softmax(1)[:, 1],
    "without the others": lambda z: z.softmax(1)[:, 1] > 0.5,
    "it covers only": lambda z: torch.cat([1 - (p := z.softmax(1)[:, 1:2]), p], 1),
    "own score": lambda z: ((p := z.softmax(1))[:, :1] * 2, p[:, 1:]),
    "some places of its ranking": lambda z: z.sort(1).indices[:, -1],
    "use argmax": lambda z: z.topk(2).indices[:, 1],
    "cast to torch.bool|ArgMax.*very end": lambda z: z.argmax(1).bool(),
    "log.*not piecewise|Log.*not piecewise": lambda z: torch.where(z.log().isnan(), 0, z),
    "axis of size 1": lambda z: z.softmax(0),
    "only some entries": lambda z: torch.cat([z[:, :1].sigmoid(), z[:, 1:]], 1),
    "separate outputs": lambda z: torch.cat([z[:, :1].sigmoid(), z[:, 1:].tanh()], 1),
    "treated differently": lambda z: z.tanh() * NAMES,
    "read only at": lambda z: z.exp() / z[:, 1:].exp().sum(1, keepdim=True),
    "compared with 0.75": lambda z: z.sigmoid() > 0.75,
    "one name": lambda z: (NAMES // 4)[z.argmax(1)],
    "very end": lambda z: torch.stack([z, -z], 1).softmax(2).argmax(1),
    "only at the very end": lambda z: z.softmax(1).max(1).values,
    "is read only": lambda z: z.tanh() ** 2,
    "and is read": lambda z: z.tanh().log(),
}


@pytest.fixture(params=["torch", "onnx"])
def imported(request, tmp_path):
    def run(ending):
        model = Function(lambda x: ending(x.abs() - 1)).eval()
        if request.param == "torch":
            return pr.from_torch(model, (3,))
        return through_onnx(model, (3,), tmp_path, dynamo=False)

    return run


@pytest.mark.parametrize("name", ENDED)
def test_a_network_keeps_its_ending(name, imported, tmp_path):
    ending, scores, text = ENDED[name]
    network = imported(ending)
    assert re.fullmatch(text, network.ending)
    assert network.scores.exact(np.add(Z, 1)) == scores
    assert pr.count_regions(network) == 8
    for x in np.add(Z, 1), *np.random.default_rng(0).normal(0, 2, (5, 3)):
        y = ending(torch.tensor(abs(x[None]) - 1))
        expected = np.concatenate([np.ravel(part) for part in (y if isinstance(y, tuple) else [y])])
        np.testing.assert_allclose(network(x), expected, rtol=1e-6)
    assert network.outputs == len(expected)
    for suffix in (".json", ".npz"):
        network.save(tmp_path / f"net{suffix}")
        assert pr.load(tmp_path / f"net{suffix}") == network != network.scores
    assert pickle.loads(pickle.dumps(network)) == network


@pytest.mark.parametrize("rest", [lambda z: z, lambda z: z.softmax(1)])
def test_labels_are_left_out_beside_their_scores(rest, imported):
    with pytest.warns(pr.ImportNotice, match="labels of .* are left out"):
        assert imported(lambda z: (z.argmax(1), rest(z))) == imported(rest)


def test_a_softplus_that_jumps_is_refused():
    with pytest.raises(pr.UnsupportedError, match="jumps at its threshold"):
        pr.from_torch(nn.Softplus(threshold=1), (1,))


@pytest.mark.parametrize("message", REFUSED)
def test_what_would_change_the_meaning_is_refused(message, imported):
    with pytest.raises(pr.UnsupportedError, match=message):
        imported(REFUSED[message])


def test_endings_that_the_exporter_built_on_torch_export_spells_out(tmp_path):
    source = Function(lambda z: (nn.Softplus(2)(nn.Softplus()(z)), NAMES[z.argmax(1)])).eval()
    with pytest.warns(pr.ImportNotice, match="ArgMax"):
        network = through_onnx(source, (3,), tmp_path, dynamo=True)
    assert (network.ending, network.scores.exact(Z)) == ("softplus, times 2, softplus, times 1/2", Z)


def test_the_five_best_of_many_classes():
    network = pr.from_torch(Function(lambda x: x.topk(5).indices), (1000,))
    assert (network.scores.outputs, network(np.arange(1000)).tolist()) == (1000, [999, 998, 997, 996, 995])


X = np.random.default_rng(0).normal(3, 2, (60, 3)).astype(np.float32)
THREE = np.array(["a", "b", "c"])[X.argmax(axis=1)]
TWO = (X[:, 0] > X[:, 1]).astype(int)


def perceptron(kind=MLPClassifier):
    return kind(hidden_layer_sizes=(4,), solver="lbfgs", max_iter=10, random_state=0)


def exported(steps, y, folder, dtype=np.float32, **options):
    with warnings.catch_warnings(action="ignore"):
        model = pipeline.make_pipeline(*steps).fit(X.astype(dtype), y)
        source = skl2onnx.to_onnx(model, X[:1].astype(dtype), options=options or None)
    with warnings.catch_warnings(record=True, action="always") as notices:
        network = load(source, folder)
    assert all("are left out" in str(notice.message) for notice in notices)
    return model, network


COLUMNS = compose.ColumnTransformer([("a", preprocessing.RobustScaler(), [2]), ("b", "passthrough", [0, 1])])
PIPELINES = {
    "named classes": ([preprocessing.StandardScaler(), perceptron()], THREE, {}),
    "two classes": ([preprocessing.MinMaxScaler(clip=True), perceptron()], TWO, {}),
    "no map": ([COLUMNS, perceptron()], THREE, {"zipmap": False}),
    "an output for each class": ([perceptron()], TWO, {"zipmap": "columns"}),
    "logistic": ([impute.SimpleImputer(), decomposition.PCA(2), linear_model.LogisticRegression()], TWO, {}),
    "multinomial": ([linear_model.LogisticRegression()], THREE, {}),
    "in doubles": ([linear_model.LogisticRegression()], TWO, {"dtype": np.float64}),
    "one against the rest": ([linear_model.SGDClassifier("log_loss", alpha=1, random_state=0)], THREE, {}),
    "one score": ([svm.LinearSVC()], TWO, {"nocl": False}),
}


@pytest.mark.parametrize("name", PIPELINES)
def test_a_scikit_learn_classifier_keeps_its_classes(name, tmp_path):
    steps, y, options = PIPELINES[name]
    model, network = exported(steps, y, tmp_path, **options)
    if hasattr(model, "predict_proba"):
        np.testing.assert_allclose(network(X), model.predict_proba(X), rtol=1e-3, atol=1e-6)
    scores = network.scores(X)
    winners = (scores[:, 0] > 0).astype(int) if network.outputs == 1 else scores.argmax(axis=1)
    assert network.outputs == (1 if name == "one score" else len(model.classes_))
    assert model.classes_[winners].tolist() == model.predict(X).tolist()
    assert len(set(winners)) > 1


def test_a_scikit_learn_model_with_several_labels(tmp_path):
    model, network = exported([perceptron()], (X > 3).astype(int), tmp_path, zipmap=False)
    assert np.array_equal(network(X) > 0.5, model.predict(X))


@pytest.mark.parametrize(
    "last",
    [perceptron(MLPRegressor), linear_model.Ridge(), svm.SVR(kernel="linear")],
    ids=["mlp", "ridge", "svr"],
)
def test_a_scikit_learn_regressor(last, tmp_path):
    model, network = exported([preprocessing.StandardScaler(), last], X.max(axis=1), tmp_path)
    np.testing.assert_allclose(network(X)[:, 0], model.predict(X), rtol=1e-4)
