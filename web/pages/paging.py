"""Which page numbers to offer under a list."""

from math import ceil


def page_numbers(current: int, total: int, page_size: int) -> list[int | None]:
    """The first and last pages and those beside the current one, with None for each gap. Empty for a single page."""
    last = ceil(total / page_size)
    if last <= 1:
        return []
    numbers: list[int | None] = []
    previous = 0
    for number in sorted({1, current - 1, current, current + 1, last}):
        if 1 <= number <= last:
            if number - previous > 1:
                numbers.append(number - 1 if number - previous == 2 else None)
            numbers.append(number)
            previous = number
    return numbers
