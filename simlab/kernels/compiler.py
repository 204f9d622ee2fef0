"""numba's compiler, less the work that kernels do not need, which is about half of it.

By default numba optimises every function twice and makes machine code for it, and then does both
again inside each caller. Here a callee is only translated, once for all constant arguments, and the
kernel that Python calls is optimised whole. References are counted only where arrays are made.
Nothing here changes how numba compiles other code.
"""

import copy
import gc
import inspect
import operator
from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar

from llvmlite import binding
from numba import extending, types
from numba.core import codegen, compiler, ir, lowering, typed_passes, untyped_passes
from numba.core.compiler_machinery import FunctionPass, PassManager, register_pass
from numba.core.registry import CPUDispatcher

_OPTIONS = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_ALWAYS_COUNTED = (types.List, types.NumPyRandomGeneratorType)


class Kernel(CPUDispatcher):  # type: ignore[misc]
    """A function that is compiled when Python first calls it. Other kernels call its `callee`."""

    def __init__(self, function: Callable[..., Any], inline: bool = False) -> None:
        options = _OPTIONS | {"nogil": True}
        super().__init__(function, targetoptions=options, pipeline_class=_Compiler)
        options = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": inline}
        self.callee = _Callee(function, targetoptions=options, pipeline_class=_CalleeCompiler)

    def compile(self, signature: Any) -> Any:
        """Compiling makes so many objects that it would set off collections of the whole heap."""
        collects = gc.isenabled()
        gc.disable()
        try:
            return super().compile(signature)
        finally:
            if not gc.get_freeze_count():  # make them old, or each younger generation walks them
                gc.freeze()
                gc.unfreeze()
            if collects:
                gc.enable()

    # CPython keeps frames in blocks of 16 KB, and asks the system for a block at every call that
    # crosses into a new one. The block of one huge frame has room for all of numba's beneath it.
    compile.__code__ = compile.__code__.replace(co_stacksize=2**16)

    @property
    def _numba_type_(self) -> Any:
        return types.Dispatcher(self.callee)


class _Callee(CPUDispatcher):  # type: ignore[misc]
    """It has no machine code of its own, so its description stands in for an entry point."""

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)

    def add_overload(self, result: Any) -> None:
        self.overloads[tuple(result.signature.args)] = result._replace(entry_point=result.fndesc)
        self.targetctx.insert_user_function(result.fndesc, result.fndesc, [result.library])


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    """One run of LLVM's optimiser, after the callees are linked in."""

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if function.name.startswith("_ZN7cpython"):  # it only unpacks Python's arguments
                function.attributes.add("noinline")
                function.attributes.add("optnone")
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        options = binding.create_pipeline_tuning_options(speed_level=3)
        options.loop_vectorization = True
        options.slp_vectorization = False
        builder = binding.create_pass_builder(self._codegen._tm, options)
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        passes.run(self._final_module, builder)


class _CalleeLibrary(_Library):
    def _optimize_final_module(self) -> None:
        """Left to the caller."""

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _choice(comparison: Callable[[Any, Any], Any]) -> Any:
    """`min` or `max` of two numbers, for which numba would compile a function of its own."""

    def define(typing: Any, first: Any, second: Any) -> Any:
        kind = typing.unify_types(types.unliteral(first), types.unliteral(second))

        def generate(target: Any, builder: Any, signature: Any, values: Any) -> Any:
            compare = target.get_function(comparison, types.boolean(kind, kind))
            return builder.select(compare(builder, values[::-1]), values[1], values[0])

        return kind(kind, kind), generate

    return extending.intrinsic(define)


_CHOICES = {min: _choice(operator.lt), max: _choice(operator.gt)}


@register_pass(mutates_CFG=False, analysis_only=False)
class _InlineChoices(FunctionPass):  # type: ignore[misc]
    _name = "simlab_inline_choices"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for call in block.find_exprs("call"):
                callee = state.func_ir.get_definition(call.func)
                if isinstance(callee, ir.Global) and len(call.args) == 2:
                    callee.value = _CHOICES.get(callee.value, callee.value)
        return True


class _Operator(types.Function):  # type: ignore[misc]
    """It keeps its signatures, which numba would find anew among dozens for each use."""

    signatures: ClassVar[dict[Any, Any]] = {}

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        if (key := (self, *args)) not in self.signatures:
            self.signatures[key] = super().get_call_type(context, args, kws)
        return self.signatures[key]


@cache  # numba keeps what it has compiled by context
def _with_operators(typing: Any) -> Any:
    """A typing context that gives an `_Operator` for each of Python's."""

    def resolve(value: Any) -> Any:
        kind = typing.resolve_value_type(value)
        is_operator = inspect.isbuiltin(value) and value.__module__ == operator.add.__module__
        return _Operator(kind.templates) if is_operator else kind

    own = copy.copy(typing)
    own.resolve_value_type = resolve
    return own


class _Lower(lowering.Lower):  # type: ignore[misc]
    def pre_lower(self) -> None:
        """Only loops of a fixed length are unrolled: for others it costs time, and gains none."""
        super().pre_lower()
        self.loop = self.module.add_metadata([["llvm.loop.unroll.runtime.disable"]])
        self.loop.operands = self.loop, *self.loop.operands  # LLVM asks that it refer to itself

    def post_block(self, block: Any) -> None:
        super().post_block(block)
        if isinstance(block.terminator, ir.Jump | ir.Branch):
            self.builder.block.terminator.set_metadata("llvm.loop", self.loop)


@register_pass(mutates_CFG=False, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "simlab_lowering"
    lowering_class = _Lower

    def run_pass(self, state: Any) -> Any:
        if _only_borrows(state):
            state.targetctx = state.targetctx.subtarget(enable_nrt=False)
        else:
            typed_passes.IRLegalization().run_pass(state)  # says where each variable dies
        return super().run_pass(state)


def _only_borrows(state: Any) -> bool:
    """Whether every array in a function is its caller's, or a view of one, and none is returned."""
    models = state.targetctx.data_model_manager
    made = [state.return_type]
    made += [kind for kind in state.typemap.values() if isinstance(kind, _ALWAYS_COUNTED)]
    for step, signature in state.calltypes.items():
        if isinstance(step, ir.SetItem | ir.StaticSetItem):  # overlapping slices are copied
            made.append(signature.args[2])
        elif signature and not _is_view(step, signature):
            made.append(signature.return_type)
    return not any(models[kind].contains_nrt_meminfo() for kind in made)


def _is_view(step: Any, signature: Any) -> bool:
    if step.op not in ("getitem", "static_getitem"):
        return step.op in ("getiter", "exhaust_iter")
    index = signature.args[1]
    indices = index if isinstance(index, types.BaseTuple) else [index]
    return not any(isinstance(each, types.Array) for each in indices)


_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.DeadBranchPrune,
    untyped_passes.GenericRewrites,
    _InlineChoices,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    _Lowering,
    typed_passes.NoPythonBackend,
)


class _Compiler(compiler.CompilerBase):  # type: ignore[misc]
    """Without the passes for closures, comprehensions, `with` and whole-array expressions."""

    library: type[_Library] = _Library

    def define_pipelines(self) -> list[Any]:
        state = self.state
        state.typingctx = _with_operators(state.typingctx)
        state.targetctx = state.targetctx.subtarget(typing_context=state.typingctx)
        state.library = self.library(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        manager = PassManager("kernel")
        for each in _PASSES:
            manager.add_pass(each)
        manager.finalize()
        return [manager]


class _CalleeCompiler(_Compiler):
    library = _CalleeLibrary

    def define_pipelines(self) -> list[Any]:
        self.state.flags.no_compile = True
        return super().define_pipelines()
