#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Usage: make_accesses.py SEED COUNT >FILE.c

Writes functions with random loops over fields and arrays that lie side by side, so that an error
of one element gives another name. Their comments are as in tests/data/fields/cases.c.
"""
import random
import sys

PROLOGUE = """
struct cell { long a; int b, c; short d[50], e[50]; double f; struct cell *left, *right; };
struct grid { int low[64], high[64]; long size; struct cell first[50], second[50]; long m[50][50]; };
struct slim { int p, q, r; };
int alpha[200], beta[200], gamma_[200];
long delta[200], epsilon[200];
struct slim slims[200];
struct cell cells[200];
struct grid grid;
void opaque(void);
"""
INDICES = ["i", "i", "i - 1", "i + 1", "i - 2", "2 * i", "n - i", "i & 7", "k", "k - 1", "i + k",
           "sum & 3", "i / 2"]
LOOPS = ["for (long i = 2; i < n; i++)", "for (int i = 2; i < n; i += 2)",
         "for (long i = n; i >= 2; i--)", "for (int i = 2; i < 4; i++)",
         "for (long i = k; i < n; i++)", "for (unsigned i = 2; i != n; i++)"]
CELL_FIELDS = ["a", "b", "c", "f", "d[{}]", "e[{}]"]
pick = random.choice


def place():
    """An expression, and the fields that it goes through."""
    index, inner, kind = pick(INDICES), pick(INDICES), random.randrange(6)
    field = pick(CELL_FIELDS)
    cell, tail = {"cell:" + field.format("")}, field.format(inner)
    if kind == 0:
        array = pick(["int:alpha", "int:beta", "int:gamma_", "long:delta", "long:epsilon"])
        return f"{array.split(':')[1]}[{index}]", {array + "[]"}
    if kind == 1:
        member = pick("pqr")
        return f"{pick(['s', 'slims'])}[{index}].{member}", {"slim:" + member}
    if kind == 2:
        return f"{pick(['c', 'cells', 'g->first', 'grid.second'])}[{index}].{tail}", cell
    if kind == 3:
        array = pick(["low[{}]", "high[{}]", "m[{}][k]", "size"])
        return pick(["g->", "grid."]) + array.format(index), {"grid:" + array.replace("[k]", "").format("")}
    if kind == 4:
        side = pick(["left", "right"])
        return f"c[{index}].{side}->{tail}", cell | {"cell:" + side}
    return "c->" + tail, cell


def statement():
    (x, of_x), (y, of_y), kind = place(), place(), random.randrange(7)
    if kind == 0:
        return f"sum += {x};", of_x
    if kind == 1:
        return f"{x} = sum;", of_x
    if kind == 2:
        return f"{x} += {y};", of_x | of_y
    if kind == 3:
        return f"sum += i & 1 ? {x} : {y};", of_x | of_y
    if kind == 4:
        return f"if ({x} > k) {y} = i;", of_x | of_y
    if kind == 5:
        return f"if ({x} == sum) opaque();", of_x
    side = pick(["left", "right"])
    return f"c = c->{side};", {"cell:" + side}


random.seed(int(sys.argv[1]))
print(PROLOGUE)
for number in range(int(sys.argv[2])):
    lines, fields = zip(*(statement() for _ in range(random.randint(1, 3))))
    print(f"/* = f{number} {' '.join(sorted(set().union(*fields)))} */")
    print(f"long f{number}(struct cell *c, struct grid *g, struct slim *s, long n, long k)")
    print(f"{{ long sum = 0; {pick(LOOPS)} {{ {' '.join(lines)} }} return sum; }}")
print("__attribute__((weak)) void opaque(void) {} int main(void) { return 0; }")
