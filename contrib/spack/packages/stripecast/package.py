# ruff: noqa: F403, F405
from spack.package import *


class Stripecast(CMakePackage):
    """Measures a parallel file system, and chooses each job's stripe count."""

    # Build a checkout with 'spack dev-build', or add the url of your copy of the source archive.
    manual_download = True
    url = "file:///stripecast-2.0.0.tar.gz"

    license("Apache-2.0")

    version("2.0.0")

    variant("probe", default=True, description="Build the MPI benchmark that calibrate runs")
    variant("service", default=True, description="Build stripecastd")
    variant("monitor", default=True, description="Build stripecast-monitor")
    variant("curl", default=True, description="Let the monitor ask Prometheus")
    variant("munge", default=True, description="Reach the service over TCP")
    variant("slurm", default=False, description="Build the plugin for sbatch")

    depends_on("c", type="build")
    depends_on("cmake@3.16:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("jansson@2.7:")
    depends_on("libinih")
    depends_on("zlib-api")
    depends_on("bzip2")
    depends_on("libdeflate")
    depends_on("mpi", when="+probe")
    depends_on("hdf5@1.10: +mpi", when="+probe")
    depends_on("libevent@2.1:", when="+service")
    depends_on("sqlite", when="+service")
    depends_on("sqlite@3.8.7:", when="+monitor")
    depends_on("curl@7.61:", when="+monitor+curl")
    depends_on("munge", when="+munge")
    depends_on("slurm", when="+slurm")

    def cmake_args(self) -> list:  # Spack runs on Python 3.6, which has no list[str]
        parts = ("probe", "service", "monitor", "curl", "munge", "slurm")
        return [self.define_from_variant(f"STRIPECAST_{part.upper()}", part) for part in parts]
