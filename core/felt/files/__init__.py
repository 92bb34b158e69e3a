"""A plan as files."""

# By operation, in the order to do them: its colour in SVG and PDF, and in DXF's palette.
ENGRAVE, CUT = "engrave", "cut"
COLOURS = {ENGRAVE: ("#0000ff", 5), CUT: ("#ff0000", 1)}
