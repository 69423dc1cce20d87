"""Labels that a report or a pivot table writes only once, above the rows that they hold for."""

from collections.abc import Collection, Mapping

LEAST_BLANK_SHARE = 1 / 3
"""If the first label is missing in fewer rows, it was forgotten there."""


def filled_down(
    rows: Mapping[int, list[str]], notes: Collection[int], labels: list[int], fillable: Collection[int]
) -> dict[int, list[str]]:
    """Returns the records whose first labels are empty, with those of the rows above.

    Args:
        notes: The rows that are no records. A label does not hold past one that has a cell in its column.
        labels: The positions of the columns that say when and where, from the left.
        fillable: Those of them in which an empty cell has no meaning of its own.
    """
    above: dict[int, str] = {}
    filled = {}
    for row, line in rows.items():
        written = [position for position in labels if line[position]]
        if row in notes:
            above |= dict.fromkeys(written, "")
        elif written:
            blank = [position for position in labels if position < written[0]]
            is_new = any(line[position] != above.get(position) for position in written)
            if blank and is_new and all(position in fillable and above.get(position) for position in blank):
                filled[row] = [above[n] if n in blank else cell for n, cell in enumerate(line)]
            above |= {position: line[position] for position in labels if position >= written[0]}
    return filled if len(filled) >= LEAST_BLANK_SHARE * (len(rows) - len(notes)) else {}
