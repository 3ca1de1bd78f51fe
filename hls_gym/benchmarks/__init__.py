"""Programs to optimise, their URIs, and the datasets that they come in."""

from hls_gym.benchmarks.benchmark import Benchmark, make_benchmark
from hls_gym.benchmarks.datasets import BenchmarkLike, Dataset, Datasets, find_benchmark, find_benchmarks

__all__ = ["Benchmark", "BenchmarkLike", "Dataset", "Datasets", "find_benchmark", "find_benchmarks", "make_benchmark"]
