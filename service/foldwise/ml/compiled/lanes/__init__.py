"""Several floats as one value in compiled code, which LLVM maps to the machine's vector unit.

Numba's own vectoriser handles neither `exp`, nor a search for the largest, nor a block of sums
held in registers.
"""
