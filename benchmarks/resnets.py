"""Regions of random ResNets along a segment, beside a march in floats: python benchmarks/resnets.py [WORD...]

Times are CPU times on one thread, and that of polyregions includes the import and the set-up.
"""

import argparse
import math
import time

import polyregions as pr
import torch
from measuring import in_own_process, peak_megabytes
from torch import nn
from torch.nn import functional as F

RESNET_20 = [16] * 3 + [32] * 3 + [64] * 3  # the channels of each block
RESNET_18 = [64] * 2 + [128] * 2 + [256] * 2 + [512] * 2

# name: (the blocks, the side of the image, the noise in each pixel at the end of the segment)
CASES = {
    "resnet20-8": (RESNET_20, 8, 0.3),
    "resnet20-32": (RESNET_20, 32, 0.02),
    "resnet18-64": (RESNET_18, 64, 0.004),
    "resnet18-224": (RESNET_18, 224, 0.00005),
}
PAST_THE_KINK = 1e-8  # of the segment


def normalised_convolution(inputs, outputs, kernel, stride=1):
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding=kernel // 2, bias=False)
    return [convolution, nn.BatchNorm2d(outputs, momentum=1)]


class Block(nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        stride = outputs // inputs
        self.skip = nn.Sequential(*normalised_convolution(inputs, outputs, 1, stride) if stride > 1 else [])
        self.body = nn.Sequential(
            *normalised_convolution(inputs, outputs, 3, stride),
            nn.ReLU(),
            *normalised_convolution(outputs, outputs, 3),
        )
        self.relu = nn.ReLU()

    def forward(self, x):
        return self.relu(self.body(x) + self.skip(x))


def random_resnet(channels, side):
    if channels == RESNET_18:
        stem = [*normalised_convolution(3, channels[0], 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, 1)]
    else:
        stem = [*normalised_convolution(3, channels[0], 3), nn.ReLU()]
    head = [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(channels[-1], 10)]
    model = nn.Sequential(*stem, *map(Block, [channels[0], *channels], channels), *head)
    model(torch.randn(8, 3, side, side))  # batch normalisation keeps this batch's statistics
    return model.eval()


class March:
    """Steps from kink to kink. Its batch is a point, and one further on that keeps the point's states."""

    def __init__(self, model):
        self.model = model.double()
        for module in model.modules():
            if hook := {nn.ReLU: self.relu, nn.MaxPool2d: self.pool}.get(type(module)):
                module.register_forward_hook(hook)

    def watch(self, here, ahead):
        """Shorten the step to the first place at which one of these values changes its sign."""
        zeros = here / (here - ahead)
        self.step = min(self.step, zeros.masked_fill(~(zeros > 0), math.inf).min().item())

    def relu(self, _, inputs, output):
        self.watch(*inputs[0])
        return inputs[0] * (output[0] > 0)

    def pool(self, _, inputs, output):
        padded = F.pad(inputs[0], [1] * 4, value=-1)  # below all that a ReLU gives
        windows = F.unfold(padded, 3, stride=2).unflatten(1, (-1, 9))
        winners = windows.take_along_dim(windows[:1].argmax(2, keepdim=True), 2)
        self.watch(*(winners - windows))
        return winners.reshape(output.shape)

    def count(self, start, end):
        regions, position = 0, 0.0
        while position < 1:
            self.step = math.inf
            here = start + position * (end - start)
            self.model(torch.stack([here, here + (end - start)]))
            regions += 1
            position += self.step + PAST_THE_KINK
        return regions


@torch.no_grad()
def measure(name):
    channels, side, noise = CASES[name]
    torch.set_num_threads(1)
    torch.manual_seed(0)
    model = random_resnet(channels, side)
    start, direction = torch.randn(2, 3, side, side, dtype=torch.float64)
    end = start + noise * direction

    began = time.process_time()
    network = pr.from_torch(model, start.shape)
    regions = pr.count_regions(network, pr.Slice.segment(start, end), threads=1, progress=False)
    counted, megabytes = time.process_time(), peak_megabytes()
    marched = March(model).count(start, end)
    seconds = time.process_time() - counted
    return (
        f"{name:13} {regions:6,} regions; the march finds {marched:,} in {seconds:.1f} s; "
        f"polyregions takes {(counted - began) / seconds:.2f} x, and {megabytes:,.0f} MB"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run the cases whose names contain one of these")
    words = parser.parse_args().words
    for name in CASES:
        if not words or any(word in name for word in words):
            print(in_own_process(measure, name), flush=True)
