"""Loads the Spack recipe against a stand-in for Spack. Prints its version and its CMake options."""

import runpy
import sys
import types

versions, variants = [], []


class CMakePackage:
    def define_from_variant(self, option, variant):
        assert variant in variants, variant
        return option


package = types.ModuleType("spack.package")
package.CMakePackage = CMakePackage
package.version = versions.append
package.variant = lambda name, default, description: variants.append(name)
package.license = package.depends_on = lambda text, when=None, type=None: None
sys.modules.update({"spack": types.ModuleType("spack"), "spack.package": package})

recipe = runpy.run_path(sys.argv[1])["Stripecast"]
print(*versions, *recipe().cmake_args())
