"""Compiles a function with Numba, to code that needs neither Numba nor Python."""

import gc
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, get_args

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, register_jitable, type_callable

from elometer.native import functions
from elometer.native.functions import Kind
from elometer.native.lanes import WHOLE, Lanes, Memory

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_kernels: dict[str, Any] = {}  # each one's module, by its symbol


def build(function: Callable[..., Any], kind: Kind, words: int, name: str, machine: Any) -> bytes:
    """An object file that has the function under `name`."""
    while functions.CALLED:
        register_jitable(**_OPTIONS)(functions.CALLED.pop())
    while functions.TRACED:
        _trace(*functions.TRACED.pop())
    arguments = tuple(_type_of(kind))
    with _without_collector():
        made = numba.njit(arguments, **_OPTIONS)(function)
    module = llvm.parse_assembly(made.inspect_llvm(arguments))
    entry = module.get_function(made.overloads[arguments].fndesc.llvm_func_name)
    if len(list(entry.arguments)) != words:
        raise RuntimeError(f"Numba {numba.__version__} passes arguments in an unknown way")
    entry.name = name
    for symbol in [called.name for called in module.functions if called.name in _kernels]:
        own = llvm.parse_assembly(str(_kernels[symbol]))
        own.triple, own.data_layout = module.triple, module.data_layout
        passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
        passes.getModulePassManager().run(own, passes)
        module.link_in(own)
    return bytes(machine.emit_object(module))


@contextmanager
def _without_collector() -> Iterator[None]:
    """Python's, which would take a fifth of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _type_of(kind: Kind) -> Any:
    if kind in (int, float):
        return numba.typeof(kind())
    if isinstance(kind[1], tuple):
        return types.BaseTuple.from_types(list(map(_type_of, kind[1])), kind[0])
    return types.Array(numba.from_dtype(kind[0]), kind[1], "C")


def _trace(function: Callable[..., Any], is_kernel: bool) -> None:
    signature = inspect.signature(function)
    returned = signature.return_annotation
    result = types.UniTuple(types.int64, len(get_args(returned))) if get_args(returned) else types.int64

    def typer(*_: Any) -> Any:
        return types.none if returned is None else result

    def generate(context: Any, builder: Any, called: Any, values: Any) -> Any:
        found = function(*(_stand_in(context, builder, *pair) for pair in zip(called.args, values, strict=True)))
        if isinstance(found, tuple):
            return context.make_tuple(builder, result, [lanes.to(WHOLE).value for lanes in found])
        return context.get_dummy_value() if found is None else found.to(WHOLE).value

    def call(context: Any, builder: Any, called: Any, values: Any) -> Any:
        symbol = f"elometer_{function.__name__}{len(_kernels)}"
        shape = ir.FunctionType(ir.VoidType(), [value.type for value in values])
        own = ir.Function(_kernels.setdefault(symbol, ir.Module()), shape, symbol)
        generate(context, inside := ir.IRBuilder(own.append_basic_block()), called, own.args)
        inside.ret_void()
        llvm.add_symbol(symbol, 1)  # Numba links its own copy, which is never run
        builder.call(ir.Function(builder.module, shape, symbol), values)
        return context.get_dummy_value()

    typer.__signature__ = signature  # type: ignore[attr-defined]
    type_callable(function)(lambda _context: typer)
    lower_builtin(function, types.VarArg(types.Any))(call if is_kernel else generate)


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
