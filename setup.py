"""Maps the source folders to the two installed packages; pyproject.toml has everything else."""

from setuptools import find_packages, setup

setup(
    packages=[*find_packages(include=["hls_gym*"]), *find_packages("service"), "hls_gym.data"],
    package_dir={"hls_gym": "hls_gym", "hls_service": "service/hls_service", "hls_gym.data": "datasets"},
    include_package_data=False,
    package_data={
        "hls_gym": ["py.typed"],
        "hls_gym.embeddings": ["vocabulary.npz"],
        "hls_gym.gcc": ["proposer.json"],
        "hls_gym.learning": ["kernels-study.json"],
        "hls_gym.repair": ["model.npz"],
        "hls_gym.repair.training": ["exercises/*/*"],
        "hls_gym.search": ["learnt/*"],
        "hls_gym.shrink": ["learnt/*"],
        "hls_gym.unroll": ["model.npz"],
        "hls_gym.data": ["suites.json", "*/*"],
        "hls_service": ["py.typed"],
        "hls_service.console": ["*.c", "include/*"],
        "hls_service.gcc": ["stand_in.sh", "plugin/*"],
        "hls_service.hls": ["operators.csv", "warm_up.c", "include/**/*", "vendor/**/*", "runtime/*"],
        "hls_service.hls.area": ["weights.json"],
        "hls_service.hls.verilog": ["units/*", "test/*"],
        "hls_service.hls.testbench": ["*.[ch]"],
    },
)
