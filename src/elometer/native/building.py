"""Compiles a function with Numba, to code that needs neither Numba nor Python."""

import gc
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, get_args

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Flags, compile_extra
from numba.core.registry import cpu_target
from numba.extending import lower_builtin, type_callable

from elometer.native import functions
from elometer.native.functions import Kind
from elometer.native.lanes import WHOLE, Lanes, Memory


class _Parts(JITCodeLibrary):  # type: ignore[misc]
    """Only gathers a function's modules, and those of what it calls.

    Numba would optimise each several times and make machine code of it, and that again within every caller.
    """

    def __init__(self, name: str) -> None:
        super().__init__(cpu_target.target_context.codegen(), name)
        self.texts: dict[str, None] = {}

    def add_ir_module(self, module: Any) -> None:
        self.texts[str(module)] = None

    def add_linking_library(self, library: Any) -> None:
        self.texts |= library.texts if isinstance(library, _Parts) else {library.get_llvm_str(): None}


def build(function: Callable[..., Any], kind: Kind, words: int, name: str, machine: Any) -> bytes:
    """An object file that has the function under `name`."""
    while functions.CALLED:
        _declare(functions.CALLED.pop())
    while functions.TRACED:
        _trace(*functions.TRACED.pop())
    with _settings():
        made = _lowered(function, tuple(_type_of(kind)))
    module = llvm.parse_assembly("")
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    for text in made.library.texts:
        part = llvm.parse_assembly(text)
        part.triple, part.data_layout = module.triple, module.data_layout
        module.link_in(part)
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration:
            symbol.linkage = "internal"
    entry = module.get_function(made.fndesc.llvm_func_name)
    if len(list(entry.arguments)) != words:
        raise RuntimeError(f"Numba {numba.__version__} passes arguments in an unknown way")
    entry.name, entry.linkage = name, "external"
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
    passes.getModulePassManager().run(module, passes)
    return bytes(machine.emit_object(module))


@cache
def _lowered(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    flags = Flags()
    flags.error_model, flags.no_compile, flags.no_cpython_wrapper, flags.no_cfunc_wrapper = "numpy", True, True, True
    contexts = cpu_target.typing_context, cpu_target.target_context
    return compile_extra(*contexts, function, arguments, None, flags, {}, _Parts(function.__name__))


def _declare(function: Callable[..., Any]) -> None:
    def typer(*arguments: Any) -> Any:
        return _lowered(function, tuple(map(types.unliteral, arguments))).signature

    def call(context: Any, builder: Any, called: Any, values: Any) -> Any:
        made = _lowered(function, called.args)
        context.add_linking_libs([made.library])
        return context.call_internal(builder, made.fndesc, called, values)

    _register(function, typer, call)


@contextmanager
def _settings() -> Iterator[None]:
    """Python's collector would take a fifth of the time. A user's `NUMBA_DISABLE_JIT` is meant for their own code."""
    was_on, was_disabled = gc.isenabled(), numba.config.DISABLE_JIT
    gc.disable()
    numba.config.DISABLE_JIT = False
    try:
        yield
    finally:
        numba.config.DISABLE_JIT = was_disabled
        if was_on:
            gc.enable()


def _type_of(kind: Kind) -> Any:
    if kind in (int, float):
        return numba.typeof(kind())
    if isinstance(kind[1], tuple):
        return types.BaseTuple.from_types(list(map(_type_of, kind[1])), kind[0])
    return types.Array(numba.from_dtype(kind[0]), kind[1], "C")


def _trace(function: Callable[..., Any], is_kernel: bool) -> None:
    returned = inspect.signature(function).return_annotation
    result = types.UniTuple(types.int64, len(get_args(returned))) if get_args(returned) else types.int64

    def typer(*_: Any) -> Any:
        return types.none if returned is None else result

    def generate(context: Any, builder: Any, called: Any, values: Any) -> Any:
        found = function(*(_stand_in(context, builder, *pair) for pair in zip(called.args, values, strict=True)))
        if isinstance(found, tuple):
            return context.make_tuple(builder, result, [lanes.to(WHOLE).value for lanes in found])
        return context.get_dummy_value() if found is None else found.to(WHOLE).value

    def call(context: Any, builder: Any, called: Any, values: Any) -> Any:
        shape = ir.FunctionType(ir.VoidType(), [value.type for value in values])
        own = ir.Function(builder.module, shape, builder.module.get_unique_name(function.__name__))
        own.linkage = "internal"
        own.attributes.add("noinline")
        generate(context, inside := ir.IRBuilder(own.append_basic_block()), called, own.args)
        inside.ret_void()
        builder.call(own, values)
        return context.get_dummy_value()

    _register(function, typer, call if is_kernel else generate)


def _register(function: Callable[..., Any], typer: Any, lower: Callable[..., Any]) -> None:
    typer.__signature__ = inspect.signature(function)
    type_callable(function)(lambda _context: typer)
    lower_builtin(function, types.VarArg(types.Any))(lower)


def _stand_in(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.Array):
        array = context.make_array(kind)(context, builder, value)
        shape = [Lanes(builder, length) for length in cgutils.unpack_tuple(builder, array.shape)]
        return Memory(array.data, context.get_data_type(kind.dtype), shape)
    if isinstance(kind, types.BaseTuple):
        members = [
            _stand_in(context, builder, member, builder.extract_value(value, at)) for at, member in enumerate(kind)
        ]
        return kind.instance_class(*members) if isinstance(kind, types.BaseNamedTuple) else tuple(members)
    return Lanes(builder, value)
