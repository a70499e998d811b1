"""The stand-ins that a `traced` function computes with: several numbers at once, in one instruction.

Numba has no such type, and its compiler finds the instructions only for the simplest loops. These are LLVM's
portable ones. Nothing is reordered or fused, so a lane's result depends on neither its place nor the processor.
"""

import math
import zlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Sizes in bits; a float's is negative.
TRUTH, BYTE, SHORT, WORD, WHOLE, SINGLE = 1, 8, 16, 32, 64, -32


class Lanes:
    """One number or several. A single one goes with every lane, and the narrower of two kinds is widened.

    Comparisons are signed, and `>>` brings in zeros.
    """

    def __init__(self, builder: Any, value: Any) -> None:
        self.builder, self.value = builder, value
        self.count: int = getattr(value.type, "count", 1)
        element = getattr(value.type, "element", value.type)
        self.kind: int = getattr(element, "width", 0) or (SINGLE if str(element) == "float" else -WHOLE)

    def _binary(whole: str, floating: str = "", swapped: bool = False) -> "Callable[[Lanes, Number], Lanes]":  # type: ignore[misc]
        def operate(self: "Lanes", other: "Number") -> "Lanes":
            a, b = alike(other, self) if swapped else alike(self, other)
            return a._made(getattr(a.builder, floating if a.kind < 0 else whole)(a.value, b.value))

        return operate

    def _comparison(sign: str) -> "Callable[[Lanes, Number], Lanes]":  # type: ignore[misc]
        def compare(self: "Lanes", other: "Number") -> "Lanes":
            a, b = alike(self, other)
            return a._made((a.builder.fcmp_ordered if a.kind < 0 else a.builder.icmp_signed)(sign, a.value, b.value))

        return compare

    __add__ = __radd__ = _binary("add", "fadd")
    __mul__ = __rmul__ = _binary("mul", "fmul")
    __sub__, __rsub__ = _binary("sub", "fsub"), _binary("sub", "fsub", True)
    __truediv__ = _binary("", "fdiv")
    __and__ = __rand__ = _binary("and_")
    __or__ = __ror__ = _binary("or_")
    __xor__ = __rxor__ = _binary("xor")
    __lshift__, __rlshift__, __rshift__ = _binary("shl"), _binary("shl", "", True), _binary("lshr")
    __eq__, __ne__ = _comparison("=="), _comparison("!=")  # type: ignore[assignment]
    __lt__, __gt__ = _comparison("<"), _comparison(">")

    def __invert__(self) -> "Lanes":
        return self._made(self.builder.not_(self.value))

    def __bool__(self) -> bool:
        raise TypeError("lanes are not known while compiling: use `choose`")

    def __getitem__(self, places: int | Sequence[int]) -> "Lanes":
        """One lane, or some in any order."""
        if isinstance(places, int):
            return self._made(self.builder.extract_element(self.value, _type(WORD)(places)))
        return self.mixed(self, places)

    def mixed(self, other: "Lanes", places: Sequence[int]) -> "Lanes":
        """Some of its lanes and the other's, which are numbered on."""
        return self._made(self.builder.shuffle_vector(self.value, other.value, _type(WORD, len(places))(list(places))))

    def constant(self, number: float, kind: int, count: int = 1) -> "Lanes":
        number = float(number) if kind < 0 else int(number)
        return self._made(_type(kind, count)([number] * count if count > 1 else number))

    def spread(self, count: int) -> "Lanes":
        if count == self.count:
            return self
        first = self.builder.insert_element(_type(self.kind, count)(None), self.value, _type(WORD)(0))
        return self._made(first)[[0] * count]

    def to(self, kind: int) -> "Lanes":
        """The same numbers as another kind. Floats are cut towards zero."""
        if kind == self.kind:
            return self
        if kind < 0:
            how = "fptrunc" if self.kind < 0 else "sitofp"
        else:
            how = "fptosi" if self.kind < 0 else "trunc" if kind < self.kind else "sext" if self.kind > 1 else "zext"
        return self._made(getattr(self.builder, how)(self.value, _type(kind, self.count)))

    def bits_as(self, kind: int) -> "Lanes":
        return self._made(self.builder.bitcast(self.value, _type(kind, self.count * abs(self.kind) // abs(kind))))

    def instruction(self, name: str, *more: "Lanes") -> "Lanes":
        """One of LLVM's own, such as `ctpop`."""
        suffix = f"{f'v{self.count}' * (self.count > 1)}{'f' if self.kind < 0 else 'i'}{abs(self.kind)}"
        return self.call(f"{name}.{suffix}", self.value.type, *more)

    def call(self, name: str, result: Any, *more: "Lanes") -> "Lanes":
        from llvmlite import ir

        values = [lanes.value for lanes in (self, *more)]
        shape = ir.FunctionType(result, [value.type for value in values])
        return self._made(self.builder.call(self.builder.module.declare_intrinsic(f"llvm.{name}", (), shape), values))

    def _made(self, value: Any) -> "Lanes":
        return Lanes(self.builder, value)


Number = Lanes | float


class Memory:
    """An array. Lanes lie along its last axis, from the place that is named."""

    def __init__(self, address: Any, element: Any, shape: Sequence[Lanes]) -> None:
        self._address, self.shape, self._builder = address, shape, shape[0].builder
        self.kind = Lanes(self._builder, element(None)).kind

    def load(self, place: Sequence[Number], count: int = 1, kind: int | None = None) -> Lanes:
        """With `kind`, whatever the array holds is read as that."""
        return Lanes(self._builder, self._builder.load(self._at(place, kind or self.kind, count), align=1))

    def store(self, place: Sequence[Number], lanes: Lanes) -> None:
        self._builder.store(lanes.value, self._at(place, lanes.kind, lanes.count), align=1)

    def _at(self, place: Sequence[Number], kind: int, count: int) -> Any:
        offset = self.shape[0].constant(0, WHOLE)
        for index, length in zip(place, self.shape, strict=True):
            offset = offset * length + index
        return self._builder.bitcast(self._builder.gep(self._address, [offset.value]), _type(kind, count).as_pointer())


def alike(*numbers: Number, beside: Lanes | None = None) -> list[Lanes]:
    """Of one kind and count. A plain number takes the others' kind, unless those are truths."""
    known = [number for number in numbers if isinstance(number, Lanes)]
    kinds = [number.kind for number in known]
    if len(known) < len(numbers) and set(kinds) <= {TRUTH}:
        kinds.append(WHOLE)
    known += [] if beside is None else [beside]
    kind, count = SINGLE if min(kinds) < 0 else max(kinds), max(number.count for number in known)
    return [n.to(kind).spread(count) if isinstance(n, Lanes) else known[0].constant(n, kind, count) for n in numbers]


def choose(condition: Lanes, yes: Number, no: Number) -> Lanes:
    a, b = alike(yes, no, beside=condition)
    return Lanes(a.builder, a.builder.select(condition.value, a.value, b.value))


def larger(a: Lanes, b: Number) -> Lanes:
    return choose(a > b, a, b)


def smaller(a: Lanes, b: Number) -> Lanes:
    return choose(a < b, a, b)


def count(bits: Lanes) -> Lanes:
    return bits.instruction("ctpop")


def look_up(table: NDArray[np.int64], *place: Number) -> Lanes:
    """One number of a table that is compiled in."""
    from llvmlite import ir

    beside = next(index for index in place if isinstance(index, Lanes))
    module, name = beside.builder.module, f"table{zlib.crc32(table.tobytes())}x{table.size}"
    if name not in module.globals:
        content = ir.ArrayType(_type(BYTE), table.nbytes)
        made = ir.GlobalVariable(module, content, name)
        made.initializer, made.align = content(bytearray(table.tobytes())), 8
        made.global_constant, made.linkage = True, "linkonce_odr"
    address = beside.builder.bitcast(module.globals[name], _type(WHOLE).as_pointer())
    return Memory(address, _type(WHOLE), [beside.constant(length, WHOLE) for length in table.shape]).load(place)


def widest(kind: int) -> int:
    """The lanes that are best worked on at once on this processor."""
    return (512 if has("avx512bw") else 256) // abs(kind)


def pair_products(a: Lanes, b: Lanes) -> Lanes:
    """Of the `widest` 16-bit lanes: each two neighbouring products added up. The compiler misses that instruction."""
    if has("avx2"):
        name = "x86.avx2.pmadd.wd" if a.count == 16 else "x86.avx512.pmaddw.d.512"
        return a.call(name, _type(WORD, a.count // 2), b)
    even, odd = (a[range(first, a.count, 2)].to(WORD) * b[range(first, a.count, 2)].to(WORD) for first in (0, 1))
    return even + odd


def has(feature: str) -> bool:
    from llvmlite.binding import get_host_cpu_features

    return bool(get_host_cpu_features().get(feature))


def totals(rows: list[Lanes]) -> Lanes:
    """A lane for the sum of each one's lanes. Their number, and that of the lanes, are powers of two."""
    while rows[0].count > len(rows):
        rows = [row[range(row.count // 2)] + row[range(row.count // 2, row.count)] for row in rows]
    while len(rows) > 1:
        places = range(2 * rows[0].count)
        rows = [a.mixed(b, places[::2]) + a.mixed(b, places[1::2]) for a, b in zip(rows[::2], rows[1::2], strict=True)]
    return rows[0]


def exp(powers: Lanes) -> Lanes:
    """To a few millionths, within 80 either way: a power of two, times a short series."""
    doublings = (powers * (1 / math.log(2))).instruction("rint")
    rest = powers - doublings * math.log(2)
    series = rest * (1 / 120)
    for term in (24, 6, 2, 1):
        series = (series + 1 / term) * rest
    return (series + 1) * ((doublings.to(WORD) + 127) << 23).bits_as(SINGLE)


def loop(
    start: Number, end: Lanes, step: int, body: Callable[..., Sequence[Lanes] | None], *carried: Lanes
) -> Sequence[Lanes]:
    """`for at in range(start, end, step): carried = body(at, *carried)`"""

    def again(at: Lanes, *held: Lanes) -> list[Lanes]:
        return [at + step, *(body(at, *held) or ())]

    return repeat(lambda at, *_: at < end, again, alike(start, end)[0], *carried)[1:]


def repeat(goes_on: Callable[..., Lanes], body: Callable[..., Sequence[Lanes]], *firsts: Lanes) -> Sequence[Lanes]:
    """`while any(goes_on(*carried)): carried = body(*carried)`"""
    builder = firsts[0].builder
    before, test, again, after = builder.block, *(builder.append_basic_block() for _ in range(3))
    builder.branch(test)
    builder.position_at_end(test)
    carried = [Lanes(builder, builder.phi(first.value.type)) for first in firsts]
    truths = goes_on(*carried)
    builder.cbranch((truths.bits_as(truths.count) != 0).value, again, after)
    builder.position_at_end(again)
    for variable, first, following in zip(carried, firsts, body(*carried), strict=True):
        variable.value.add_incoming(first.value, before)
        variable.value.add_incoming(following.value, builder.block)
    builder.branch(test)
    builder.position_at_end(after)
    return carried


def _type(kind: int, count: int = 1) -> Any:
    from llvmlite import ir

    element = ir.FloatType() if kind < 0 else ir.IntType(kind)
    return ir.VectorType(element, count) if count > 1 else element
