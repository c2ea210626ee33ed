"""What a model does besides computing is followed or refused, with no help from the check."""

import copy
import ctypes
import dataclasses
import io
import pickle
import random
import types
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout, suppress

import numpy as np
import polyregions as pr
import pytest
import torch
from torch import distributions, nn
from torch.utils._python_dispatch import _disable_current_modes
from torch.utils.checkpoint import checkpoint
from torch_models import Function

pytestmark = pytest.mark.filterwarnings("ignore:.*torch.jit.*deprecated", "ignore:Sparse CSR")

POINTS = torch.tensor([[1.0, -2.0], [-1.0, 0.5], [0.0, 7.0], [250.0, 120.0], [-300.0, 101.0]])


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def perceptron():
    return nn.Sequential(nn.Linear(2, 4), nn.ReLU(), nn.Linear(4, 2))


def assert_read(model):
    network = pr.from_torch(model, (2,))
    for point in POINTS:
        expected = model(point[None].clone()).detach().flatten()
        np.testing.assert_allclose(network(point), expected, rtol=1e-4, atol=1e-4)
    return network


def scripted(module):
    with warnings.catch_warnings(action="ignore"):  # it is deprecated, but such files remain
        return torch.jit.script(module)


# Values that leave the trace


@torch.library.custom_op("polyregions_tests::largest", mutates_args=())
def custom_largest(x: torch.Tensor) -> float:
    return float(x.max())


class ThroughNumpy(torch.autograd.Function):
    @staticmethod
    def forward(_, x):
        return torch.tensor(x.numpy().max())


class Branching(nn.Module):
    def forward(self, x):
        return x.max() if bool(x.max() > 100) else torch.zeros(())


def saved(x):
    torch.save(x, file := io.BytesIO())
    return torch.load(io.BytesIO(file.getvalue()), weights_only=False).max()


def printed(x):
    print(x, file=(file := io.StringIO()))
    return 200 * ("250" in file.getvalue())


def redirected(x):
    with redirect_stdout(io.StringIO()) as file:
        print(x)
    return 200 * ("250" in file.getvalue())


def without_modes(x):
    with _disable_current_modes():
        return x.max().item()


def in_a_thread(x):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(lambda: x.max().item()).result()


def into_numpy(x):
    array = np.zeros((1, 2), np.float32)
    torch.from_numpy(array).copy_(x)
    return array.max()


def into_a_constant_that_numpy_shares(x):
    array = (y := torch.zeros(1, 2)).numpy()
    y += x
    return array.max()


def through_an_earlier_view(x):
    row = (y := torch.zeros(1, 2))[0]
    y += x
    return row.numpy().max()


def as_data_of_a_parameter(x):
    (parameter := nn.Parameter(torch.ones(1, 2), requires_grad=False)).data = x
    return parameter.tolist()[0][0]


def by_running_statistics(x):
    mean, variance = torch.zeros(1), torch.ones(1)
    nn.functional.batch_norm(x[None], mean, variance, training=True, momentum=1.0)
    return mean


def caught(x):
    with suppress(Exception):
        return x.numpy().max()
    return 0


def raised_and_caught(x):
    try:
        assert x.max() < 100
    except AssertionError:
        return 200
    return 0


def failing(step):
    def largest(x):
        try:
            step(x)
        except (IndexError, RuntimeError):
            return 200
        return 0

    return largest


def set_to(x):
    return torch.zeros(1, 2).set_(x).max()


LARGEST = {
    "item": lambda x: x.max().item(),
    "float": lambda x: float(x.max()),
    "int": lambda x: int(x.max()),
    "index": lambda x: len(range(x.max().long())),
    "bool": lambda x: 200 * bool((x > 100).any()),
    "numpy": lambda x: x.detach().cpu().numpy().max(),
    "unbound numpy": lambda x: torch.Tensor.numpy(x).max(),
    "array": lambda x: np.asarray(x).max(),
    "tolist": lambda x: max(x.tolist()[0]),
    "list of entries": lambda x: torch.tensor([x[0, 0], x[0, 1]]).max(),
    "list of truths": lambda x: 200 * torch.tensor([x[0, 0] > 100]).sum(),
    "list of integers": lambda x: torch.tensor([x.long()[0, 0]]).sum(),
    "dlpack": lambda x: np.from_dlpack(x).max(),
    "capsule": lambda x: torch.from_dlpack(torch.utils.dlpack.to_dlpack(x)).max(),
    "format": lambda x: float(f"{x.max():.1f}"),
    "text": lambda x: 200 * ("250" in str(x)),
    "pointer": lambda x: ctypes.c_float.from_address(x.data_ptr()).value,
    "storage": lambda x: x.untyped_storage()[3],
    "equal": lambda x: 0 if torch.equal(x, x.clamp(max=100)) else 200,
    "allclose": lambda x: 0 if torch.allclose(x, x.clamp(max=100)) else 200,
    "pickle": lambda x: pickle.loads(pickle.dumps(x)).max(),
    "apply_": lambda x: x.clone().apply_(abs).max(),
    "selection": lambda x: 200 * len(x[x > 100]),
    "size of a selection": lambda x: 200 * x[x > 100].numel(),
    "selected rows": lambda x: 200 * len(x[x[:, 0] > 100]),
    "selected constants": lambda x: torch.tensor([150.0, 160.0])[x[0] > 100].sum(),
    "ones like a selection": lambda x: 200 * torch.ones_like(x[x > 100]).sum(),
    "nonzero": lambda x: 200 * len((x - 100).relu().nonzero()),
    "where": lambda x: 200 * len(torch.where(x > 100)[0]),
    "masked_select": lambda x: 200 * len(x.masked_select(x > 100)),
    "unique": lambda x: 100 * len(x.clamp(min=100).unique()),
    "untagged unique": lambda x: 100 * len(torch._unique(x.clamp(min=100))[0]),
    "bincount": lambda x: len(x[0].abs().long().bincount()),
    "split": lambda x: len(torch.arange(300).tensor_split(x[0, :1].long())[0]),
    "sparse": lambda x: 200 * (x - 100).relu().to_sparse()._nnz(),
    "failed look-up": failing(lambda x: torch.arange(100)[x.long()]),
    "failed assertion": failing(lambda x: torch._assert_async(x.max() < 100)),
    "failed factoring": failing(lambda x: torch.linalg.cholesky((100 - x[0]).diag())),
    "custom operation": custom_largest,
    "autograd function": ThroughNumpy.apply,
    "TorchScript": lambda x: scripted(Branching())(x),
    **{
        function.__name__: function
        for function in (
            *(saved, printed, without_modes, in_a_thread, into_numpy, into_a_constant_that_numpy_shares),
            *(through_an_earlier_view, as_data_of_a_parameter, by_running_statistics, caught),
            *(raised_and_caught, set_to, redirected),
        )
    },
}


@pytest.mark.parametrize("name", LARGEST)
def test_no_value_leaves_the_trace(name):
    model = Function(lambda x: x + LARGEST[name](x))
    assert model(POINTS[3:4].clone())[0, 0] > 250
    with pytest.raises(pr.UnsupportedError):
        pr.from_torch(model, (2,), check=False)


def steps(*statements):
    """A function that changes a copy of its input in place."""

    def function(x):
        y = x.clone()
        for statement in statements:
            statement(y)
        return y

    return function


def assign(y, index, values):
    y[index] = values


def scale_negatives(y):
    y[y < 0] *= 0.125


def stale_mask(y):
    values = y[y < 0]
    y += 1
    y[y < 0] = values


def stale_sign(x):
    sign = x.sign()
    x[:, 0].sub_(100)
    return sign * x


@pytest.mark.parametrize(
    "function",
    [
        steps(lambda y: torch._foreach_clamp_max_([y], 100.0)),
        steps(lambda y: y.view(torch.int32).bitwise_and_(0x7FFFFFFF)),
        steps(lambda y: y.resize_(1, 20)),
        steps(lambda y: assign(y, torch.where(y > 100), 100)),
        steps(lambda y: assign(y, y > 100, 0)),
        steps(lambda y: assign(y, y > 100, y[y < -100])),
        steps(stale_mask),
        stale_sign,
        torch._neg_view,
    ],
)
def test_no_write_is_lost(function):
    with pytest.raises(pr.UnsupportedError):
        pr.from_torch(Function(function), (2,), check=False)


class Stateful(nn.Module):
    def __init__(self, step):
        super().__init__()
        self.step, self.last, self.calls, self.log = step, None, 0, []
        self.helper = types.SimpleNamespace(array=np.zeros(1))
        self.body = nn.Sequential(nn.Linear(2, 2), nn.BatchNorm1d(2), nn.Dropout().eval())
        self.register_buffer("total", torch.zeros(1, 2))

    def forward(self, x):
        previous, self.last = self.last, x
        self.calls += 1
        self.log.append(self.last.relu() + (self.log[-1] if self.log else 0))
        self.helper.seen = x
        self.helper.array += np.random.rand() + random.random()
        self.total += 1
        self.body[0].bias.data = self.body[0].bias.clamp(max=0)
        return self.step(self, self.body(x), previous)


def snapshot(model):
    return pickle.dumps(
        [
            {name: value.tolist() for name, value in model.state_dict().items()},
            [(m.training, sorted(vars(m)), len(m._forward_hooks)) for m in model.modules()],
            [model.last, model.calls, model.log, model.helper, torch.get_rng_state().tolist()],
            [random.getstate(), np.random.get_state()],
        ]
    )


@pytest.mark.parametrize(
    "step",
    [
        lambda model, y, previous: y if previous is None else y + previous,
        lambda model, y, previous: y + model.log[-1],
        lambda model, y, previous: y * model.calls,
        lambda model, y, previous: y + model.total,
        lambda model, y, previous: y + model.total.copy_(y),
        lambda model, y, previous: y + random.random(),
        lambda model, y, previous: y + torch.rand(1).item(),
    ],
)
def test_a_model_with_a_state_is_refused_and_left_as_it_was(step):
    before = snapshot(model := Stateful(step))
    with pytest.raises(pr.UnsupportedError):
        pr.from_torch(model, (2,), check=False)
    assert snapshot(model) == before


def test_a_model_that_only_keeps_records_is_read_and_left_as_it_was():
    before = snapshot(model := Stateful(lambda model, y, previous: y.relu()))
    network = pr.from_torch(model, (2,))
    assert snapshot(model) == before
    np.testing.assert_allclose(network(POINTS), model.eval()(POINTS).detach(), rtol=1e-4)


def test_a_closure_is_run_in_evaluation_mode_and_changes_no_statistics():
    inner, outer = nn.BatchNorm1d(1), nn.BatchNorm1d(1)
    pr.from_torch(Function(lambda x, _: inner(x + 1), inner), (1, 3))
    with pytest.raises(pr.UnsupportedError):  # it is no submodule, so it stays in training mode
        pr.from_torch(Function(lambda x: outer(x + 1)), (1, 3))
    for norm in (inner, outer):
        assert (norm.training, norm.running_mean.item(), norm.num_batches_tracked.item()) == (True, 0, 0)


class Counting(nn.Module):
    def __init__(self):
        super().__init__()
        self.calls, self.dropout = 0, nn.Dropout()

    def forward(self, x):
        self.calls += 1
        return self.dropout(x).relu()


def test_torchscript_is_left_as_it_was():
    model = scripted(Counting())
    pr.from_torch(model, (2,))
    assert (model.calls, model.training, model.dropout.training) == (0, True, True)


def test_a_model_without_values_is_refused():
    for model in (nn.LazyLinear(2), nn.Linear(2, 2, device="meta")):
        with pytest.raises(pr.InvalidInputError, match="without values"):
            pr.from_torch(model, (2,))


# Ordinary models


def filled(x):
    y = torch.empty(1, 3)
    first = y[:, :1]
    y[:, 1:], y[:, 0] = x, 1
    first += x[:, 1:].relu()
    return y.unsqueeze_(0).transpose_(1, 2)


def with_constants_through_numpy(x):
    factors = torch.ones(2) + 1
    y = x * factors
    factors.numpy()[0] = 5
    return y + factors + torch.tensor([factors[0], factors[1]]) * factors.tolist()[1]


def profiled(x):
    with torch.profiler.record_function("step"):
        return x.relu()


def asserting(x):
    assert torch.isfinite(x).all(), f"not finite: {x}"
    if x.isnan().any() or x.abs().max() > 1000:
        raise ValueError("out of range")
    print("the input is", x)
    return x.relu()


FUNCTIONS = {
    "zero under a mask": steps(lambda y: assign(y, y < 0, 0)),
    "cap under a mask": steps(lambda y: assign(y, y > 6, 6), lambda y: assign(y[:, 1], y[:, 1] <= -1, -1)),
    "mask on an axis": steps(lambda y: assign(y, (slice(None), y[0] < 0), 0)),
    "scaling under a mask": steps(scale_negatives),
    "negation under a mask": steps(lambda y: assign(y, y < 0, -y[y < 0])),
    "masked_fill_": steps(lambda y: y.masked_fill_(y < 0, 0)),
    "data": steps(lambda y: setattr(y, "data", y.data.clamp(max=100)), lambda y: y.data.mul_(2)),
    "copies": lambda x: copy.deepcopy(x) + torch.as_tensor(x) + torch.Tensor(x) + torch.autograd.Variable(x),
    "straight through": lambda x: 1000 * (x + (x.clamp(-0.25, 0.25) - x).detach()),
    "checkpoint": lambda x: checkpoint(torch.relu, x, use_reentrant=False),
    "vmap": torch.vmap(lambda row: row.relu().sum()),
    "guard against NaN": lambda x: torch.zeros_like(x) if x.isnan().any() else x.abs(),
    "unused results": lambda x: (x.softmax(1), x.std(), torch.rand(3), x.relu())[-1],
    "normal": lambda x: distributions.Normal(x.relu(), x.clamp(-5, 2).exp(), validate_args=True).mean,
    "categorical": lambda x: distributions.Categorical(logits=x.abs(), validate_args=True).probs.argmax(1),
    "squashed": lambda x: distributions.Normal(x.relu(), x.clamp(-5, 2).exp()).mean.tanh(),
    "independent": lambda x: distributions.Independent(distributions.Normal(x.abs(), 1.0), 1).mode,
    **{f.__name__: f for f in (filled, with_constants_through_numpy, profiled, asserting)},
}


@pytest.mark.parametrize("inference", [False, True])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_is_read(name, inference):
    assert_read(Function(torch.inference_mode()(FUNCTIONS[name]) if inference else FUNCTIONS[name]))


class Doubled(nn.DataParallel):
    def forward(self, x):
        return 2 * super().forward(x)


class Tapped(nn.Module):
    def __init__(self):
        super().__init__()
        self.body, self.head, self.seen = perceptron(), nn.Linear(4, 2), {}
        self.body[1].register_forward_hook(lambda module, inputs, output: self.seen.update(hidden=output))

    def forward(self, x):
        return self.body(x) + self.head(self.seen["hidden"])


class Constrained(nn.Linear):
    def forward(self, x):
        self.weight.data = torch.renorm(self.weight.data, p=2, dim=0, maxnorm=0.3)
        return super().forward(x)


class Normalised(nn.Linear):
    def forward(self, x):
        self.weight.data = nn.functional.normalize(self.weight.data)
        return super().forward(x)


def hooked(model):
    model.register_forward_pre_hook(lambda module, inputs: (2 * inputs[0] - 1,))
    return model


def exported(model):
    return torch.export.export(model, (torch.zeros(1, 2),))


def warmed_up(model):
    with torch.no_grad():
        for _ in range(5):
            model(POINTS[:1])
    return model


WRAPPED = {
    "parallel": lambda: hooked(nn.DataParallel(perceptron())),
    "compiled": lambda: hooked(torch.compile(perceptron(), backend="eager")),
    "subclass": lambda: Doubled(perceptron()),
    "inner": lambda: nn.Sequential(nn.DataParallel(perceptron()), torch.compile(nn.ReLU(), backend="eager")),
    "inner export": lambda: nn.Sequential(exported(perceptron()).module(), nn.ReLU()),
    "inference": lambda: Function(torch.inference_mode()(lambda x, body: body(x)), perceptron()),
    "made in inference mode": torch.inference_mode()(lambda: perceptron().requires_grad_(False)),
    "optimised script": lambda: warmed_up(scripted(nn.Sequential(perceptron(), nn.ReLU(), nn.Hardtanh()))),
    "hook in a closure": Tapped,
    "normalised weights": lambda: Normalised(2, 500),
    "weights with a largest norm": lambda: Constrained(2, 500),
}


@pytest.mark.parametrize("name", WRAPPED)
def test_wrappers_and_hooks(name):
    assert_read(WRAPPED[name]())


def test_global_hooks():
    with nn.modules.module.register_module_forward_hook(lambda module, inputs, output: output.clamp(max=9)):
        assert_read(perceptron())


def test_an_exported_program():
    model = nn.Sequential(perceptron(), nn.BatchNorm1d(2), Function(FUNCTIONS["zero under a mask"])).eval()
    program = exported(model)
    assert pr.from_torch(program) == pr.from_torch(program.module(), (2,)) == assert_read(model)


def test_odd_tensors_in_a_model_do_not_matter():
    model = perceptron()
    model.extras = [torch.full((1,), torch.nan).expand(3), torch.ones(2).to(torch.float8_e4m3fn)]
    model.extras += [torch.eye(2).to_sparse(), torch.eye(2).to_sparse_csr(), model(POINTS)[0]]
    assert_read(model)
    model.extras[-1].sum().backward()


def test_a_data_class_of_outputs():
    outputs = dataclasses.make_dataclass("Outputs", ["first", "second"])
    assert pr.from_torch(Function(lambda x: (x, outputs(-x, 2 * x))), 1).exact([1]) == [1, -1, 2]


def test_the_check_is_not_passed_by_rejecting_all_its_inputs():
    def picky(x):
        assert x.abs().max() < 1e-9
        return x.relu()

    with pytest.raises(pr.UnsupportedError, match=r"cannot be checked.*check=False"):
        pr.from_torch(Function(picky), (2,))
    assert pr.from_torch(Function(picky), (2,), check=False).exact([-1, 1]) == [0, 1]


def test_other_objects_get_a_route():
    from sklearn.linear_model import LinearRegression

    keras_model = type("Sequential", (), {"__module__": "keras.src.models", "__call__": print})()
    routes = {"skl2onnx": LinearRegression(), "export": keras_model, "forward": torch.relu, "jit": "model.pt"}
    for route, thing in routes.items():
        with pytest.raises(pr.InvalidInputError, match=route):
            pr.from_torch(thing, (2,))


CALLS = []


def test_unused_statistics_and_indices_need_no_further_runs():
    def runs(*layers):
        model = nn.Sequential(nn.Conv1d(1, 2, 1), *layers).eval()
        model.register_forward_pre_hook(lambda *_: CALLS.append(0))
        CALLS.clear()
        pr.from_torch(model, (1, 8), check=False)
        return len(CALLS)

    assert runs(nn.BatchNorm1d(2), nn.MaxPool1d(2), nn.BatchNorm1d(2)) == runs() > 0
