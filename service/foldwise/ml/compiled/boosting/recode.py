"""Putting rows in the form that LightGBM trains on."""

from foldwise.ml.compiled.jit import kernel
from foldwise.ml.compiled.layout import Floats, Integers


@kernel
def recode_rows(
    values: Floats,
    rows: Integers,
    unit: Floats,
    otherwise: Floats,
    starts: Integers,
    codes: Floats,
    recoded: Floats,
) -> None:
    """Fill `recoded`, (rows, features). The other arguments are the fields of a `Recoder`."""
    for place, row in enumerate(rows):
        for at in range(values.shape[1]):
            cell, n_codes = values[row, at], starts[at + 1] - starts[at]
            if n_codes == 0:
                recoded[place, at] = cell * unit[at] if cell == cell else otherwise[at]
            elif cell != cell:
                recoded[place, at] = codes[starts[at]]
            elif 0 <= cell < n_codes - 1:
                recoded[place, at] = codes[starts[at] + int(cell) + 1]
            else:
                recoded[place, at] = otherwise[at]
