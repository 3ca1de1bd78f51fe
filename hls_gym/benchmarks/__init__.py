"""Programs to optimise, their URIs, and the datasets that they come in."""

from hls_gym.benchmarks.benchmark import Benchmark, benchmark_of, make_benchmark
from hls_gym.benchmarks.dataset import Dataset
from hls_gym.benchmarks.datasets import Datasets
from hls_gym.benchmarks.lookup import BenchmarkLike, find_benchmark, find_benchmarks, is_uri

__all__ = [
    "Benchmark",
    "BenchmarkLike",
    "Dataset",
    "Datasets",
    "benchmark_of",
    "find_benchmark",
    "find_benchmarks",
    "is_uri",
    "make_benchmark",
]
