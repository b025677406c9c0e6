"""Ages and dates, moved a little and written the way they were."""

import re
from datetime import date, timedelta
from functools import lru_cache

from shitlib.privacy.traits import AGE_IN_WORDS
from shitlib.privacy.words import NUMBERS

YEARS = (-2, -1, 1, 2)
DAYS = (-14, -7, 7, 14)  # whole weeks, so a weekday beside the date stays right
MONTHS = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember".split()  # noqa: SIM905
LEAP_YEAR = 2000  # stands in for a missing year, since it has every day


def _older(age: int, years: int) -> int:
    return age + years if age + years >= 2 else age + abs(years)


@lru_cache(2**14)
def age(text: str, years: int) -> str:
    if spelt := AGE_IN_WORDS.match(text.lower()):
        number = _older(NUMBERS.index(spelt[1]), years)
        word = NUMBERS[number] if number < len(NUMBERS) else f"{number}-"
        return (word.capitalize() if text[0].isupper() else word) + text[spelt.end(1) :].lstrip("-")
    return re.sub(r"\d+", lambda digits: str(_older(int(digits[0]), years)), text)


@lru_cache(2**16)
def day(text: str, days: int) -> str:
    """Takes 3.5.2019, 03.05., 2019-05-03 and 3. Mai 2019."""
    parts = re.split(r"(\d+|[^\W\d]+)", text)
    fields = list(range(1, min(len(parts), 6), 2))
    if "-" in parts:
        fields.reverse()
    if len(fields) < 2:
        return text
    written = [parts[field] for field in fields]
    names = [name[:3].casefold() for name in MONTHS]
    name = written[1].casefold().replace("mrz", "mär")[:3]
    month = names.index(name) + 1 if name in names else int(written[1])
    year = int(written[2]) if len(written) > 2 else LEAP_YEAR
    # Counting from the month's start also moves a mistyped day such as 31 April.
    moved = date(year if year > 99 else year + 2000, month % 13 or 1, 1) + timedelta(
        int(written[0]) - 1 + days
    )
    padded = any(part.startswith("0") for part in written[:2]) or (name not in names and len(written[1]) == 2)
    width = 2 if padded else 1
    new = [f"{moved.day:0{width}}", f"{moved.month:0{width}}", str(moved.year)[-len(written[-1]) :]]
    if name in names:
        new[1] = written[1] if moved.month == month else MONTHS[moved.month - 1]
    for field, value in zip(fields, new, strict=False):
        parts[field] = value
    return "".join(parts)
