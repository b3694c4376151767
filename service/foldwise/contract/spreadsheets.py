"""Text that a spreadsheet would run, in the syntax that Python and polars share.

In a CSV file, a cell that matches `FORMULA` and not `NUMBER` gets a leading apostrophe.
"""

FORMULA = r"^\s*[=+\-@]|^[\t\r]"
NUMBER = r"^[+-]?[0-9]*[.,]?[0-9]+([eE][+-]?[0-9]+)?$"
