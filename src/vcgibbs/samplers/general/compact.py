"""`formula` and `jit` for this engine, which ask the compiler for small code.

Loops over the few entries of a sparse row run more slowly if they are unrolled, and take a fifth
longer to compile. Numba has no option for this, so it is set as each function is lowered to LLVM.
"""

from functools import partial
from typing import Any

from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering

from vcgibbs import compiled


class _SmallFunction(Lower):
    def pre_lower(self) -> None:
        super().pre_lower()
        self.function.attributes.add("optsize")


@register_pass(mutates_CFG=True, analysis_only=False)
class _SmallLowering(NativeLowering):
    lowering_class = _SmallFunction


class _SmallCompiler(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        usual = DefaultPassBuilder.define_nopython_pipeline(self.state)
        usual.passes = [(_SmallLowering if x is NativeLowering else x, y) for x, y in usual.passes]
        usual.finalize()
        return [usual]


formula = partial(compiled.formula, pipeline_class=_SmallCompiler)
jit = partial(compiled.jit, pipeline_class=_SmallCompiler)
